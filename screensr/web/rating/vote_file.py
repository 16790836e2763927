"""The votes, in the form that `screensr score` reads: one row for each rater and output."""

from pathlib import Path
from typing import NamedTuple

from screensr.benchmark.vote_tables import method_key
from screensr.core.errors import ScreensrError
from screensr.core.files import exclusive
from screensr.core.tables import read_table, write_table

_REQUIRED = ["rater", "method", "clip", "level", "vote", "shown"]


class Item(NamedTuple):
    """What a vote is about, as the file spells it."""

    method: str
    clip: str
    level: str


class Vote(NamedTuple):
    rater: str
    method: str
    clip: str
    level: str
    vote: str
    """From -3 to 3: the output compared with its source."""
    shown: str
    """Whether the output came "first" or "second"."""
    clip_size: str
    shown_size: str
    """In the screen's pixels. Smaller than `clip_size` if the screen was too small."""

    @property
    def item(self) -> Item:
        return Item(self.method, self.clip, self.level)

    def is_by(self, rater: str) -> bool:
        return method_key(self.rater) == method_key(rater)

    def cells(self) -> list[object]:
        """Written as text, a negative vote would be taken for a formula and get an apostrophe."""
        is_whole = self.vote.removeprefix("-").isdecimal()
        return [*self[:4], int(self.vote) if is_whole else self.vote, *self[5:]]


class VoteFile:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._read()

    def _read(self) -> list[Vote]:
        rows = list(read_table(self.path, [[c] for c in _REQUIRED])) if self.path.exists() else []
        if rows and set(rows[0].cells) - {*(name.replace("_", "") for name in Vote._fields), ""}:
            raise ScreensrError(
                f"{self.path}: has columns of its own, which adding votes would drop"
            )
        return [Vote(*map(row.text, Vote._fields)) for row in rows]

    def rated_by(self, rater: str) -> set[Item]:
        return {vote.item for vote in self._read() if vote.is_by(rater)}

    def replace(self, rater: str, item: Item, vote: Vote | None) -> Vote | None:
        """Set or withdraw the rater's vote on this item, and return the one that it replaces."""
        with exclusive(self.path):
            votes = self._read()
            earlier = [other for other in votes if other.is_by(rater) and other.item == item]
            kept = [other for other in votes if other not in earlier]
            if vote:  # A rater keeps the spelling that the file has.
                spelling = next((other.rater for other in votes if other.is_by(rater)), rater)
                kept.append(vote._replace(rater=spelling))
            write_table(self.path, [Vote._fields, *map(Vote.cells, kept)])
        return earlier[-1] if earlier else None
