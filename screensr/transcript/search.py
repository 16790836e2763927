"""Finding words in lines that OCR may have misread."""

import itertools
import re
import unicodedata
from collections.abc import Sequence

from screensr.core.errors import ScreensrError
from screensr.transcript.lines import Line

_FORGIVEN_LENGTHS = range(5, 40)
"""Of a word in which one letter may differ. Shorter words are too often each other's neighbours."""
_SHORTEST_UNSURE = 4
"""The same for a line that holds a word that is not sure."""
_STROKED = str.maketrans("øłđħı’‘“”−–—", "oldhi''\"\"---")


def fold(text: str) -> str:
    """In lower case and without accents: `Größe` gives `grosse`."""
    parts = unicodedata.normalize("NFKD", text.casefold().translate(_STROKED))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", parts))


def check_query(words: str) -> None:
    if not fold(words).split():
        raise ScreensrError("give some words to find")


def find(lines: Sequence[Line], words: str) -> list[Line]:
    """The lines in which `words` stand in a row, or begin and run on into the next line."""
    check_query(words)
    strict, lenient = (
        re.compile(r"\W*".join(_pattern(word, shortest) for word in fold(words).split()))
        for shortest in (_FORGIVEN_LENGTHS.start, _SHORTEST_UNSURE)
    )
    found = []
    for line, following in itertools.zip_longest(lines, lines[1:]):
        pattern = strict if all(word.sure for word in line.words) else lenient
        text = fold(line.text)
        rest = fold(following.text) if following and following.time == line.time else ""
        match = pattern.search(text) or pattern.search(f"{text} {rest}")
        if match and match.start() < len(text):
            found.append(line)
    return found


def _pattern(word: str, shortest: int) -> str:
    """The word anywhere; or a whole word that differs by one letter. Digits must be exact."""
    exact = r"(?<!\d)" * word[0].isdigit() + re.escape(word) + r"(?!\d)" * word[-1].isdigit()
    if not shortest <= len(word) < _FORGIVEN_LENGTHS.stop:
        return exact
    variants = [
        re.escape(word[:n]) + edit + re.escape(word[n + 1 :])
        for n, letter in enumerate(word)
        if letter.isalpha()
        for edit in (r"\S?", f".{letter}", *["rn"] * (letter == "m"))
    ]
    return rf"(?:{exact}|\b(?:{'|'.join(variants)})s?\b)" if variants else exact
