"""The ways in which numbers are written."""

import re
from functools import lru_cache
from typing import NamedTuple

from screensr.networks.alphabet import FOREIGN

_LONGEST = 20
_TIME_OR_DATE = re.compile(r"\d\d?(:[0-5]\d){1,2}|\d{4}-[01]\d-[0-3]\d|\d\d?/\d\d?/\d\d(\d\d)?")
_AMOUNTS = {
    (group, point): re.compile(
        rf"([$€£¥]?)(?:{whole})(?:{re.escape(point)}(\d+))?(%?)",
    )
    for group, point in (("", "."), (",", "."), ("", ","), (".", ","))
    for whole in [rf"0|[1-9]\d?\d?(?:{re.escape(group)}\d{{3}})*" if group else r"\d+"]
}


class Amount(NamedTuple):
    """`$1,204.25` is Amount("$", ",", ".", 2, "")."""

    currency: str
    group: str
    point: str
    decimals: int
    unit: str

    def render(self, digits: str) -> str | None:
        whole = digits[: len(digits) - self.decimals]
        if len(digits) <= self.decimals:
            return None
        grouped = re.sub(r"(?<=\d)(?=(\d{3})+$)", self.group, whole)
        fraction = self.point + digits[len(whole) :] if self.decimals else ""
        return f"{self.currency}{grouped}{fraction}{self.unit}"


class Pattern(NamedTuple):
    """A time or a date: `12:05` is Pattern("##:##")."""

    shape: str

    def render(self, digits: str) -> str | None:
        if self.shape.count("#") != len(digits):
            return None
        return self.shape.replace("#", "{}").format(*digits)


type Format = Amount | Pattern


def is_number(text: str) -> bool:
    digits, letters = (sum(map(test, text)) for test in (str.isdigit, str.isalpha))
    return digits > letters and len(text) <= _LONGEST and FOREIGN not in text


@lru_cache(maxsize=4096)
def formats_of(text: str) -> tuple[Format, ...]:
    """All that a number fits: `9.211` has decimals or thousands, and `9.21.1` has no format."""
    if _TIME_OR_DATE.fullmatch(text):
        return (Pattern(re.sub(r"\d", "#", text)),)
    return tuple(
        Amount(match[1], group, point if match[2] else "", len(match[2] or ""), match[3])
        for (group, point), amount in _AMOUNTS.items()
        if (match := amount.fullmatch(text.removeprefix("-")))
    )
