"""The log of the words that were redrawn, which lies beside the video."""

import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import read_json, write_text
from screensr.core.frame import Box, Frame

Edges = tuple[int, int, int, int]

_DECIMALS = 4


class Change(BaseModel):
    """One word, for as long as it is on show. Times are seconds into the video."""

    time: float
    end: float
    box: Edges
    before: str
    after: str
    scores: dict[str, float]
    moves: list[tuple[float, Edges]] = []
    """Each later time at which it is somewhere else."""

    def box_at(self, time: float) -> Box | None:
        time += 10**-_DECIMALS
        if not self.time <= time < self.end:
            return None
        return Box(*next((box for at, box in reversed(self.moves) if at <= time), self.box))


class Log(BaseModel):
    version: Literal[1] = 1
    changes: list[Change] = []

    def watch(self, frames: Iterable[Frame], zero: Fraction = Fraction(0)) -> Iterator[Frame]:
        """Pass on consecutive frames, whose times count from `zero`, and note their words."""
        showing: dict[object, list[Change]] = {}
        for frame in frames:
            time, end = (
                round(float(zero + frame.time + t), _DECIMALS) for t in (0, frame.duration)
            )
            earlier, showing = showing, {}
            for change in (change for changes in earlier.values() for change in changes):
                change.end = time
            for box, before, after, scores in frame.corrections:
                key = before, after, *scores.values()
                if not earlier.get(key):
                    new = Change(
                        time=time, end=end, box=box, before=before, after=after, scores=scores
                    )
                    self.changes.append(new)
                    earlier[key] = [new]
                change = earlier[key].pop(0)
                if box != (change.moves[-1][1] if change.moves else change.box):
                    change.moves.append((time, box))
                change.end = end
                showing.setdefault(key, []).append(change)
            yield frame

    def save(self, path: Path) -> None:
        changes = ",".join(f"\n {change.model_dump_json()}" for change in self.changes)
        write_text(path, f'{{"version": {self.version}, "changes": [{changes}]}}\n')


def log_path(video: Path) -> Path:
    return video.with_name(f"{video.name}.corrections.json")


def replace_log(video: Path, log: Log | None) -> None:
    """For a video that has just been written. A log of an earlier one would mislead."""
    with as_user_error(path := log_path(video)):
        if log is not None:
            log.save(path)
        elif os.path.isfile(path):
            path.unlink()


def load_log(path: Path) -> Log:
    try:
        return Log.model_validate(read_json(path))
    except ValidationError:
        raise ScreensrError(f"{path}: not a log of corrections that this screensr reads") from None
