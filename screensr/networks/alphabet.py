"""The characters that the text networks know, and the strips that they see. Needs no torch."""

import re
import string

ALPHABET = "\0 " + string.digits + string.ascii_letters + string.punctuation
"""The small reader's classes. The first is CTC's blank, and stands for no character."""

DIGITS = slice(2, 12)

SCRIPTS = {"\ue000": "Cyrillic", "\ue001": "Greek", "\ue002": "Hangul", "\ue003": "Han"}
"""Symbols that stand for any character of a script. Han includes kana."""

FOREIGN = "\ufffd"
"""Stands for any other character."""

LATIN = "".join(map(chr, [*range(0x20, 0x7F), *range(0xC0, 0x180)])) + "șțȘȚ€£¥°±§©®µ«»¿¡•–—→"

SYMBOLS = ["", *LATIN, *SCRIPTS, FOREIGN]
"""The classes of the recogniser and of `Redraw`. The first is CTC's blank."""

STRIP_HEIGHT = 24
"""The reader and the recogniser see a line as a strip of this many rows around its middle."""

STEP = 2
"""The columns of a strip for each step of CTC."""

DRAWN_HEIGHT = 36
"""The rows of the strip that `Redraw` sees, always at the page's own size."""

TALLEST_LINE = 28
"""The height of a box above which its line does not fit the reader's strip."""

_CODES = {symbol: code for code, symbol in enumerate(SYMBOLS)}
_CODES |= {curly: _CODES[plain] for curly, plain in zip("‘’“”−", "''\"\"-", strict=True)}
_RANGES = ("\u0400-\u052f", "\u0370-\u03ff", "\uac00-\ud7af", "\u3040-\u30ff\u3400-\u9fff")
_SCRIPT = re.compile("|".join(f"([{characters}])" for characters in _RANGES))


def encode(text: str) -> list[int] | None:
    """Indexes into `ALPHABET`, or None if it lacks a character."""
    codes = [ALPHABET.find(character) for character in text]
    return codes if all(code > 0 for code in codes) else None


def symbol_codes(text: str) -> list[int]:
    """Indexes into `SYMBOLS`. Curly quotes count as straight ones."""
    return [_CODES.get(character) or _foreign_code(character) for character in text]


def _foreign_code(character: str) -> int:
    match = _SCRIPT.match(character)
    return len(LATIN) + match.lastindex if match and match.lastindex else _CODES[FOREIGN]
