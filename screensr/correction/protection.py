"""What is never changed, and never made: numbers, dates, amounts, addresses and hashes."""

import re
import unicodedata
from collections.abc import Sequence

_LATIN = "[A-Za-zÀ-ÖØ-öø-ž]+"
_WORD = re.compile(rf"""[("'\[]{{0,2}}{_LATIN}(?:['-]{_LATIN})*[)"'\].,:;!?]{{0,3}}""")
_HASH = re.compile(r"\W*[a-f]{7,}\W*", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+")
_QUANTITIES = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million billion trillion january february april june july august september
    october november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday
    wednesday thursday friday saturday sunday mon tue wed thu fri usd eur gbp ii iii iv vi vii viii
    ix xi xii""".split()
)
_QUANTITIES_IF_CAPITAL = frozenset("March May Sat Sun MARCH MAY SAT SUN".split())
_LONGEST_UNIT = 5


def is_plain_word(token: str) -> bool:
    """Latin letters, with the punctuation of prose around them, that name no quantity."""
    if not _WORD.fullmatch(token) or _HASH.fullmatch(token):
        return False
    parts = _LETTERS.findall(token)
    return not any(p.lower() in _QUANTITIES or p in _QUANTITIES_IF_CAPITAL for p in parts)


def may_change(tokens: Sequence[str], index: int) -> bool:
    """A short word after a number may be its unit, and one between two a part of them."""
    token = tokens[index]
    after_number = index > 0 and tokens[index - 1][-1].isdigit()
    before_number = index + 1 < len(tokens) and tokens[index + 1][0].isdigit()
    is_short = len("".join(_LETTERS.findall(token))) <= _LONGEST_UNIT
    return is_plain_word(token) and not (after_number and (is_short or before_number))


def letters_of(text: str) -> list[str]:
    """Its runs of letters in lower case, each accent joined to its letter."""
    return _LETTERS.findall(unicodedata.normalize("NFC", text.lower()))
