"""Reading tables of votes: raw ones, and the result files of Microsoft's P.910 toolkit."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from statistics import fmean, stdev
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from screensr.benchmark.naming import level_of
from screensr.core.errors import ScreensrError
from screensr.core.tables import Row, column_key, read_table
from screensr.ocr.cer import normalise

_METHOD = ("method", "condition_name", "condition", "model", "system", "condition_num")
_URL = ("file_url", "file")
_LEVEL = ("level", "qp", "kbps", "bitrate", "route")
_VOTE = ("vote", "rating", "score")
_SUMMARIES = ("total", "grand total", "sum", "average", "mean")
_NUMBERED_LEVEL = re.compile(r"(?:qp[ _]?)?0*(\d{1,9})(?:[.,]0+)?(?: ?kbps)?")
_JOINER = "____"
"""The toolkit puts it between the values of a condition's keys."""
_Z95 = 1.96


class Opinion(NamedTuple):
    votes: int
    cmos: float
    deviation: float

    @classmethod
    def of(cls, votes: Sequence[float]) -> Self:
        return cls(len(votes), fmean(votes), stdev(votes) if len(votes) > 1 else 0.0)

    @property
    def ci95(self) -> float | None:
        """Half the interval's width. One vote gives none."""
        return _Z95 * self.deviation / math.sqrt(self.votes) if self.votes > 1 else None


class VoteRow(NamedTuple):
    """One vote, or a summary of several. What the table does not say is empty."""

    method: str
    level: str
    opinion: Opinion
    rater: str = ""
    clip: str = ""
    may_repeat: bool = True
    """Other tools may show a rater one clip twice; `screensr rate` does not."""
    scaled: bool = False
    """The rater's screen was too small for the clip."""


@lru_cache(maxsize=1024)
def method_key(name: str) -> str:
    """Equal for the ways in which people type one name."""
    return normalise(name).casefold().rstrip(".")


def read_vote_rows(path: Path) -> list[VoteRow]:
    columns = [("method", *_URL, *_METHOD), ("vote", "CMOS", "vote_1", *_VOTE)]
    if not (rows := list(read_table(path, columns))):
        raise ScreensrError(f"{path}: holds no votes")
    # With several keys, the toolkit writes a row for every subset of them. The fullest rows
    # hold each vote once.
    most = max(row.text("condition_name").count(_JOINER) for row in rows)
    if not most:
        return list(map(_vote_row, rows))
    rows = [row for row in rows if row.text("condition_name").count(_JOINER) == most]
    method, level = _condition_keys(path, rows)
    return [
        VoteRow(row.text(method).strip(), _level(row.text(*level)), _opinion(row)) for row in rows
    ]


def _condition_keys(path: Path, rows: list[Row]) -> tuple[str, list[str]]:
    """The column that names the method, and those that hold levels."""
    keys = [
        key
        for key in rows[0].cells
        if key not in ("n", "cmos", "std", "95%ci")
        and all(row.text(key) in row.text("condition_name").split(_JOINER) for row in rows)
    ]
    methods = [key for key in keys if key in map(column_key, _METHOD)]
    levels = [key for key in keys if key in _LEVEL] or [
        key
        for key in keys
        if key not in methods and all(_level(row.text(key)).isdecimal() for row in rows)
    ]
    if len(methods := methods or [key for key in keys if key not in levels]) != 1:
        raise ScreensrError(f"{path}: has several condition keys; call the method's column method")
    return methods[0], levels


def _vote_row(row: Row) -> VoteRow:
    """The toolkit's results for each clip name only its URL, whose folder is the method."""
    url = row.text(*_URL).strip().replace("\\", "/")
    file = PurePosixPath(unquote(urlsplit(url).path)) if url else None
    if not (method := row.text(*_METHOD).strip() or (file.parent.name if file else "")):
        raise ScreensrError(f"{row.place}: names no method, nor a file_url in a method's folder")
    if method_key(method) in _SUMMARIES:
        raise ScreensrError(f"{row.place}: {method} is a summary, not a method; remove the row")
    clip, level = row.text("clip", "video").strip() or url, _level(row.text(*_LEVEL))
    if not level and file and (named := level_of(Path(file.name))) is not None:
        level = str(named)
    rater = row.text("rater", "workerid", "subject", "participant").strip()
    scaled = row.text("shown_size").strip() != row.text("clip_size").strip()
    return VoteRow(method, level, _opinion(row), rater, clip, "shown" not in row.cells, scaled)


def _level(cell: str) -> str:
    """ "QP 22", "qp22" and "22.0" are all "22"."""
    found = _NUMBERED_LEVEL.fullmatch(text := normalise(cell).casefold())
    return found[1] if found else text


def _on_scale(row: Row, *names: str) -> float:
    if not -3 <= (value := row.number(*names)) <= 3:
        raise ScreensrError(f"{row.place}: {value:g} is off the scale from -3 to 3")
    return value


def _opinion(row: Row) -> Opinion:
    numbered = (key for key in row.cells if key.startswith("vote") and key[4:].isdecimal())
    if columns := [key for key in numbered if row.cells[key].strip()]:
        return Opinion.of([_on_scale(row, column) for column in columns])
    if "cmos" not in row.cells:
        return Opinion(1, _on_scale(row, *_VOTE), 0.0)
    if (count := row.whole("n")) < 1:
        raise ScreensrError(f"{row.place}: n, the number of votes, is 0")
    deviation = 0.0
    if count > 1:
        stated = row.text("std").strip()
        deviation = row.number("std") if stated else row.number("95%CI") * math.sqrt(count) / _Z95
    if not 0 <= deviation <= 6:
        raise ScreensrError(f"{row.place}: its spread is impossible on the scale from -3 to 3")
    return Opinion(count, _on_scale(row, "CMOS"), deviation)
