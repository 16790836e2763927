"""People's votes on the comparison scale from −3 to +3, and their mean, the CMOS."""

import math
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from statistics import fmean, stdev
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from screensr.core.errors import ScreensrError
from screensr.core.tables import Row, read_table
from screensr.ocr.cer import normalise

_METHOD = ("method", "condition_name", "condition", "model", "system", "condition_num")
_VOTE = ("vote", "rating", "score")
_SUMMARIES = ("total", "grand total", "sum", "average", "mean")
_Z95 = 1.96


class Opinion(NamedTuple):
    votes: int
    cmos: float
    deviation: float

    @classmethod
    def of(cls, votes: Sequence[float]) -> Opinion:
        return cls(len(votes), fmean(votes), stdev(votes) if len(votes) > 1 else 0.0)

    @property
    def ci95(self) -> float | None:
        """Half the interval's width. One vote gives none."""
        return _Z95 * self.deviation / math.sqrt(self.votes) if self.votes > 1 else None


def _pooled(parts: Sequence[Opinion]) -> Opinion:
    """The same as from all their votes together."""
    votes = sum(part.votes for part in parts)
    mean = sum(part.votes * part.cmos for part in parts) / votes
    squares = sum((n - 1) * deviation**2 + n * (cmos - mean) ** 2 for n, cmos, deviation in parts)
    return Opinion(votes, mean, math.sqrt(squares / max(votes - 1, 1)))


def _on_scale(row: Row, *names: str) -> float:
    if not -3 <= (value := row.number(*names)) <= 3:
        raise ScreensrError(f"{row.place}: {value:g} is off the scale from -3 to 3")
    return value


def method_key(name: str) -> str:
    """Equal for the ways in which people type one name."""
    return normalise(name).casefold().rstrip(".")


def _method(row: Row) -> str:
    """The P.910 toolkit's results for each clip name only its URL, whose folder is the method."""
    address = urlsplit(row.text("file_url").strip().replace("\\", "/")).path
    if not (name := row.text(*_METHOD).strip() or unquote(PurePosixPath(address).parent.name)):
        raise ScreensrError(f"{row.place}: names no method, nor a file_url in a method's folder")
    if method_key(name) in _SUMMARIES:
        raise ScreensrError(f"{row.place}: {name} is a summary, not a method; remove the row")
    return name


def _opinion(row: Row) -> Opinion:
    if votes := [
        k for k, cell in row.cells.items() if re.fullmatch(r"vote\d+", k) and cell.strip()
    ]:
        return Opinion.of([_on_scale(row, column) for column in votes])
    if "cmos" not in row.cells:
        return Opinion.of([_on_scale(row, *_VOTE)])
    if (count := row.whole("n")) < 1:
        raise ScreensrError(f"{row.place}: n, the number of votes, is 0")
    deviation = 0.0
    if count > 1:
        stated = row.text("std").strip()
        deviation = row.number("std") if stated else row.number("95%CI") * math.sqrt(count) / _Z95
    if not 0 <= deviation <= 6:
        raise ScreensrError(f"{row.place}: its spread is impossible on the scale from -3 to 3")
    return Opinion(count, _on_scale(row, "CMOS"), deviation)


def read_votes(paths: Sequence[Path]) -> dict[str, Opinion]:
    """Raw votes, or the P.910 toolkit's results for each clip or condition, by method."""
    parts: dict[str, list[Opinion]] = {}
    spellings: dict[str, str] = {}
    for path in paths:
        rows = list(read_table(path, [("method", "file_url", *_METHOD), ("vote", "CMOS", *_VOTE)]))
        if not rows:
            raise ScreensrError(f"{path}: holds no votes")
        for row in rows:
            name = spellings.setdefault(method_key(_method(row)), _method(row))
            parts.setdefault(name, []).append(_opinion(row))
    return {name: _pooled(opinions) for name, opinions in parts.items()}
