"""The part of the app's API that gives a recording's text. Boxes are in the source's pixels."""

import functools
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Size
from screensr.transcript.formats import FORMATS
from screensr.transcript.layout import reading_order
from screensr.transcript.model import Line, Transcript
from screensr.transcript.run import transcribe
from screensr.web.app.library import Library
from screensr.web.app.preview import Preview
from screensr.web.app.settings import Settings

_MOST_HITS = 500


class Moment(BaseModel):
    frame: int
    settings: Settings
    read: bool = False
    """Read the frame now, unless the job's transcript has it."""
    box: Box | None = None


@functools.lru_cache(maxsize=2)
def _load(path: Path, source: Path, _version: float) -> Transcript:
    return Transcript.load(path, source)


@functools.lru_cache(maxsize=16)
def _read_frame(preview: Preview, frame: int, model: str) -> Transcript:
    return transcribe(preview.path, frames=[frame], model=model)


def _area(transcript: Transcript, source: Size) -> tuple[Box, Size]:
    """The part of the source that was read, and the size that it was read at."""
    return transcript.crop or Box.at(0, 0, source), Size(transcript.width, transcript.height)


def _described(line: Line, transcript: Transcript, source: Size) -> dict[str, Any]:
    area, size = _area(transcript, source)

    def in_source(box: Box) -> list[float]:
        factors = (area.size.width / size.width, area.size.height / size.height) * 2
        return [e * f + at for e, f, at in zip(box, factors, area[:2] * 2, strict=True)]

    words = [
        {"text": word.text, "box": in_source(word.box), "unsure": word.marked != word.text}
        for word in line.words
    ]
    return {"frame": line.frame, "time": line.time, "box": in_source(line.box), "words": words}


def text_api(library: Library, preview_of: Callable[[str], Preview]) -> APIRouter:
    api = APIRouter(prefix="/jobs/{name}")

    def whole(name: str) -> Transcript:
        job = library.job(name)
        if not (task := job.tasks.get("read")) or task.state != "done":
            raise ScreensrError("its text has not been read yet")
        path = library.folder_of(job, "read") / task.result
        return _load(path, library.source(job), task.queued_at)

    def covering(name: str, moment: Moment) -> tuple[Transcript, float] | None:
        """A transcript that has this frame, and the frame's time in it."""
        preview, task = preview_of(name), library.job(name).tasks.get("read")
        time = preview.time(moment.frame)
        if task and task.state == "done" and task.settings.crop in (None, moment.settings.crop):
            start, end = task.settings.start or 0, task.settings.end or math.inf
            if preview.number_at(start) <= moment.frame and time < end:
                return whole(name), max(time, start)
        if moment.read:
            return _read_frame(preview, moment.frame, moment.settings.model), time
        return None

    @api.post("/lines")
    def lines(name: str, moment: Moment) -> list[dict[str, Any]] | None:
        """Those on show, or null if that moment has not been read."""
        if not (found := covering(name, moment)):
            return None
        transcript, time = found
        shown = reading_order(transcript.at(time))
        return [_described(line, transcript, preview_of(name).size) for line in shown]

    @api.post("/text")
    def text(name: str, moment: Moment) -> str:
        """With its layout: all of the frame's, or that in `box`."""
        if not (found := covering(name, moment)):
            return ""
        transcript, time = found
        area, size = _area(transcript, preview_of(name).size)
        box = moment.box and moment.box.moved(-area.left, -area.top).stretched(area.size, size)
        return transcript.text(time, box)

    @api.get("/find")
    def find(name: str, words: str) -> dict[str, Any]:
        transcript, size = whole(name), preview_of(name).size
        found = transcript.find(words)
        hits = [_described(line, transcript, size) for line in found[:_MOST_HITS]]
        return {"total": len(found), "hits": hits}

    @api.get("/transcript/{suffix}")
    def download(name: str, suffix: str) -> Response:
        if suffix not in FORMATS:
            raise ScreensrError(f"choose from {', '.join(FORMATS)}")
        with tempfile.TemporaryDirectory(prefix="screensr-") as folder:
            whole(name).save(path := Path(folder, f"transcript.{suffix}"))
            return Response(path.read_bytes(), media_type="application/octet-stream")

    return api
