"""A comparison category rating (ITU-T P.910): each output beside its source, in a hidden order."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import SystemRandom
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse

from screensr.benchmark.outputs import open_renditions
from screensr.benchmark.protocols import Protocol
from screensr.benchmark.study import SOURCE, Case, Output
from screensr.core.choices import Device
from screensr.core.errors import ScreensrError
from screensr.core.files import exclusive
from screensr.core.machine import cores
from screensr.core.tables import read_table, write_table
from screensr.video.convert import pad, resize
from screensr.video.encoding import output_encoding
from screensr.video.indexed import IndexedVideo
from screensr.video.writer import write_video

_COLUMNS = ["rater", "method", "clip", "level", "vote", "shown"]
_VIEWING_CRF = 6


class Trial(NamedTuple):
    case: Case
    output: Output
    source_first: bool

    @property
    def name(self) -> list[str]:
        level = self.output.level
        return [self.output.method, self.case.source.name, "" if level is None else str(level)]


class VoteFile:
    """The votes file, in the form that `screensr score` reads."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._rows()

    def _rows(self) -> list[list[str]]:
        rows = list(read_table(self._path, [[c] for c in _COLUMNS])) if self._path.exists() else []
        if rows and set(rows[0].cells) - {*_COLUMNS, ""}:
            raise ScreensrError(
                f"{self._path}: has columns of its own, which adding votes would drop"
            )
        return [[row.text(column) for column in _COLUMNS] for row in rows]

    def done(self, rater: str) -> list[list[str]]:
        return [row[1:4] for row in self._rows() if row[0] == rater]

    def cast(self, rater: str, trial: Trial, answer: int) -> None:
        """An answer rates the second clip against the first; a vote, the output."""
        vote, shown = (answer, "second") if trial.source_first else (-answer, "first")
        with exclusive(self._path):
            if trial.name not in self.done(rater):
                rows = [*self._rows(), [rater, *trial.name, str(vote), shown]]
                write_table(self._path, [_COLUMNS, *([*r[:4], _whole(r[4]), r[5]] for r in rows)])


def _whole(text: str) -> int | str:
    """Written as text, a negative vote would be taken for a formula and get an apostrophe."""
    return int(text) if text.removeprefix("-").isdecimal() else text


class ViewingCopies:
    """Clips as a browser plays them: H.264, nearly lossless, and alike for sources and outputs."""

    def __init__(self, folder: Path, protocol: Protocol, device: Device) -> None:
        self._folder, self._protocol, self._device = folder, protocol, device
        self._files: dict[tuple[Path, Output], Path] = {}
        self._lock = threading.Lock()

    def file(self, case: Case, output: Output) -> Path:
        with self._lock:
            if (case.source, output) not in self._files:
                path = self._folder / f"{len(self._files)}.mp4"
                self._encode(replace(case, outputs=[output]), path)
                self._files[case.source, output] = path
            return self._files[case.source, output]

    def _encode(self, case: Case, path: Path) -> None:
        [output], size = case.outputs, case.size.even()
        with (
            IndexedVideo(case.source) as source,
            open_renditions(case, self._protocol, self._device, cores(), not output.path) as made,
        ):
            index = source.index
            frames = (
                replace(resize(pad(frame, size), size), time=index.time(n) - index.time(0))
                for n, frame in zip(range(len(index)), made.frames(output), strict=False)
            )
            encoding = output_encoding(crf=_VIEWING_CRF, speed="fastest")
            write_video(path, frames, encoding, source.track)


def rating_api(cases: Sequence[Case], votes: VoteFile, copies: ViewingCopies) -> APIRouter:
    api, random = APIRouter(), SystemRandom()
    issued: list[tuple[str, Trial]] = []

    def find(number: int) -> tuple[str, Trial]:
        if not 0 <= number < len(issued):
            raise ScreensrError("no such trial; reload the page")
        return issued[number]

    @api.post("/next")
    def next_trial(
        rater: Annotated[str, Body(embed=True, pattern=r"\S", max_length=100)],
    ) -> dict[str, int | None]:
        trials = [
            Trial(c, o, random.random() < 0.5)
            for c in cases
            for o in c.outputs
            if o.method != SOURCE
        ]
        done = votes.done(rater.strip())
        waiting = [trial for trial in trials if trial.name not in done]
        counts = {"done": len(trials) - len(waiting), "total": len(trials)}
        if not waiting:
            return {"trial": None, **counts}
        entry = rater.strip(), random.choice(waiting)
        issued.append(entry)
        number = max(n for n, other in enumerate(issued) if other is entry)
        for position in (0, 1):  # Both are ready first, so that no delay gives the order away.
            clip(number, position)
        return {"trial": number, **counts}

    @api.get("/trials/{number}/clips/{position}")
    def clip(number: int, position: int) -> FileResponse:
        case, output, source_first = find(number)[1]
        shown = Output(SOURCE, None, case.source) if (position == 0) == source_first else output
        return FileResponse(copies.file(case, shown), media_type="video/mp4")

    @api.post("/trials/{number}/vote")
    def vote(number: int, answer: Annotated[int, Body(embed=True, ge=-3, le=3)]) -> None:
        votes.cast(*find(number), answer)

    return api
