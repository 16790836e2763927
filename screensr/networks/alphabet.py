"""The characters that the helper networks know. Reading this needs no torch."""

import string

ALPHABET = "\0 " + string.digits + string.ascii_letters + string.punctuation
"""The first is CTC's blank, and stands for no character."""

DIGITS = slice(2, 12)

STRIP_HEIGHT = 24
"""They see a line as a strip of this many rows around its middle, at its own size."""

TALLEST_LINE = 28
"""The height of a box above which its line does not fit a strip. Such text is legible anyway."""


def encode(text: str) -> list[int] | None:
    """None if a character is not in the alphabet."""
    codes = [ALPHABET.find(character) for character in text]
    return codes if all(code > 0 for code in codes) else None
