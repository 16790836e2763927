"""Transcribing one recording."""

import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from screensr.core.choices import Device
from screensr.core.errors import Cancelled, ScreensrError
from screensr.core.frame import Box
from screensr.correction.settings import TextCorrection
from screensr.inference.doubt import open_doubt
from screensr.inference.spec import ModelLike
from screensr.inference.upscaler import correction_for
from screensr.transcript.layout import reading_order
from screensr.transcript.lines import Line, Slide
from screensr.transcript.model import Transcript
from screensr.transcript.recording import Recording, Sample, View
from screensr.transcript.scripts import report_unread
from screensr.transcript.watcher import SampleReader, Watcher

_LONGEST_INTERVAL = 10**6


def transcribe(
    source: str | os.PathLike[str],
    *,
    model: ModelLike = "fast",
    scale: float | None = None,
    crop: tuple[int, int, int, int] | None = None,
    start: float | None = None,
    end: float | None = None,
    frames: Sequence[int] = (),
    every: float = 1.0,
    engine: str | None = None,
    language: str | None = None,
    correct_text: bool | TextCorrection = False,
    doubt: bool = False,
    device: Device = "auto",
    progress: Callable[[int, int], None] | None = None,
    cancel: threading.Event | None = None,
) -> Transcript:
    """Restore a recording or a screenshot, and read its text.

    Args:
        model: What restores the picture, as for `Upscaler`.
        scale: From 1 to 8. By default the whole frame is fitted to 1920×1080, by at most 3.
        crop: The (left, top, right, bottom) to read, in the source's pixels.
        start: The second to begin at. Times stay those of the whole recording.
        end: The second to stop at.
        frames: Read all of just these frames, by number.
        every: The seconds between samples. 0 takes every frame.
        engine: An OCR engine to read with, in place of screensr's own recogniser.
        language: In that engine's own codes.
        correct_text: True, or settings, to mend misread words with a language model.
        doubt: Give each line the model's doubt, at the cost of a second pass.
        progress: Called with the samples done and their total.
        cancel: Set it from another thread to make this raise `Cancelled`.

    Example:
        >>> transcript = transcribe("talk.mp4", start=60, end=90)
        >>> [word.marked for word in transcript.lines[0].words]
        ['Total', '253.86[?]']
    """
    if not 0 <= every <= _LONGEST_INTERVAL:
        raise ScreensrError(f"`every` {every:g}: must be from 0 to {_LONGEST_INTERVAL} seconds")
    if frames and (start is not None or end is not None):
        raise ScreensrError("give frames, or a `start` and an `end`, not both")
    view = View(Path(source), model, scale, None, crop and Box(*crop), start, end, device)
    correction = correction_for(model, correct_text)
    with Recording(view) as recording:
        numbers = sorted(set(frames)) or recording.spaced(every)
        for number in (numbers[0], numbers[-1]):
            recording.excerpt.video.check_number(number)
        doubts = open_doubt(model) if doubt else None
        reader = SampleReader(engine, language, correction, doubts, device)

        def watched(samples: Iterator[Sample]) -> Iterator[Sample]:
            for done, sample in enumerate(samples):
                if progress:
                    progress(done, len(numbers))
                if cancel and cancel.is_set():
                    raise Cancelled(f"{source}: cancelled")
                yield sample

        lines: list[Line] = []
        slides: list[Slide] = []
        with closing(recording.samples(numbers)) as samples:
            # Chosen frames are each a recording of their own.
            for last, run in itertools.groupby(
                watched(samples), lambda sample: sample.number if frames else numbers[-1]
            ):
                watcher = Watcher(reader, recording.excerpt.size, recording.size)
                for sample in run:
                    watcher.update(sample, is_last=sample.number == last)
                more_lines, more_slides = watcher.close(recording.time(last + 1))
                lines += more_lines
                slides += more_slides
        transcript = Transcript(
            name=view.source.name,
            width=recording.size.width,
            height=recording.size.height,
            crop=view.crop,
            still=len(recording.excerpt.video) == 1,
            lines=_in_reading_order(lines),
            slides=slides,
            unread=reader.unread,
        )
    if progress:
        progress(len(numbers), len(numbers))
    report_unread(source, transcript.unread)
    transcript._view = replace(view, source=view.source.absolute())
    return transcript


def _in_reading_order(lines: list[Line]) -> list[Line]:
    ordered = []
    for _, group in itertools.groupby(sorted(lines, key=_time), _time):
        ordered += reading_order(list(group))
    return ordered


def _time(line: Line) -> float:
    return line.time
