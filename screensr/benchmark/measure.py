"""Measuring every case, here or on other workers."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import lru_cache

from screensr.benchmark.alignment import ShiftCheck
from screensr.benchmark.descriptors import Describer
from screensr.benchmark.legibility import Readings, read_case
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.metrics.base import Scoring
from screensr.benchmark.outputs import MethodOutputs, open_outputs
from screensr.benchmark.protocols import Protocol
from screensr.benchmark.study import SOURCE, Case, Output
from screensr.core.choices import Device
from screensr.core.frame import Box, Frame, Pixels
from screensr.correction.settings import TextCorrection
from screensr.inference.spec import resolve
from screensr.jobs.workers import Progress, Workers
from screensr.ocr.engines import open_engine
from screensr.ocr.lines import TextLine
from screensr.video.convert import crop
from screensr.video.indexed import IndexedVideo

# A worker keeps these from one clip to the next.
_open_engine = lru_cache(maxsize=1)(open_engine)
_open_corrector = lru_cache(maxsize=1)(TextCorrection.open)


@dataclass(frozen=True)
class Settings:
    protocol: Protocol
    engine: str = "rapidocr"
    language: str | None = None
    device: Device = "auto"
    metrics: Sequence[str] = ()
    every: int | None = None
    """Score every n-th frame, in place of each metric's default."""
    correction: TextCorrection | None = None
    """Of the readings, not of the pixels."""


@dataclass
class Measurements:
    """Of one case."""

    text: dict[Output, Readings] = field(default_factory=dict)
    metrics: dict[Output, dict[str, float]] = field(default_factory=dict)
    kbps: dict[Output, float] = field(default_factory=dict)
    content: dict[str, float] = field(default_factory=dict)


def measure(
    cases: Sequence[Case], settings: Settings, workers: Workers, progress: Progress | None
) -> list[Measurements]:
    done, progress = {}, progress or (lambda done, total: None)
    progress(0, len(cases))
    for position, result in workers.run(_measure_case, [(case, settings) for case in cases]):
        done[position] = result
        progress(len(done), len(cases))
    return [done[position] for position in range(len(cases))]


def _measure_case(task: tuple[Case, Settings], threads: int) -> Measurements:
    (case, settings), result = task, Measurements()
    device, correction, annotated = settings.device, settings.correction, case.by_frame()
    ocr = _open_engine(settings.engine, settings.language, threads, device) if annotated else None

    def correct(output: Output, number: int, page: Pixels, lines: list[TextLine]) -> list[TextLine]:
        plain = None
        if output.model:  # As in `upscale`, the corrector also sees the plainly enlarged input.
            [frame] = outputs.frames(output._replace(model=resolve("lanczos")), [number])
            plain = frame.y
        return _open_corrector(correction, device, threads).correct(page, lines, plain=plain)

    def annotated_frames(output: Output) -> Iterator[Frame]:
        if settings.metrics and output.method != SOURCE:
            if output.model and output.model.warm_up is None:  # It runs from the start anyway.
                return _score(outputs, output, settings, result, annotated)
            list(_score(outputs, output, settings, result))
        return outputs.frames(output, annotated) if annotated else iter(())

    with open_outputs(case, settings.protocol, device, threads, bool(settings.metrics)) as outputs:
        if ocr:
            result.text = read_case(case, annotated_frames, ocr, correct if correction else None)
            for output, readings in result.text.items():
                readings.doubts = outputs.doubts(output)
        else:
            for output in case.outputs:
                list(annotated_frames(output))
    return result


def _score(
    outputs: MethodOutputs,
    output: Output,
    settings: Settings,
    result: Measurements,
    wanted: Collection[int] = (),
) -> Iterator[Frame]:
    """Add the output's metrics to `result`, in one pass that also yields the `wanted` frames."""
    metrics = {name: METRICS[name] for name in settings.metrics}
    every = {name: settings.every or metric.every for name, metric in metrics.items()}
    # A model need not enlarge the frames that no metric looks at.
    skips = output.model and not any(metric.uses_neighbours for metric in metrics.values())
    step = math.gcd(*every.values()) if skips else 1
    view = Box.at(0, 0, outputs.case.size)
    check = ShiftCheck(output.path) if output.path else None
    with ExitStack() as stack:
        source, scorers = stack.enter_context(IndexedVideo(outputs.case.source)), {}
        for name, metric in metrics.items():
            scoring = Scoring(every[name] // step, settings.device, outputs.threads)
            scorers[name] = stack.enter_context(closing(metric.start(scoring)))
        describer = None if result.content else Describer(len(source))
        numbers = dict.fromkeys(sorted({*range(0, len(source), step), *wanted}))
        frames = stack.enter_context(closing(outputs.frames(output, numbers)))
        for number, original in enumerate(source.frames()):
            if describer:
                describer.add(original)
            if number not in numbers:
                continue
            frame = next(frames)
            if number % step == 0:
                for consumer in filter(None, [check, *scorers.values()]):
                    consumer.add(crop(original, view), frame)
            if number in wanted:
                yield frame
        if check:
            check.finish()
        result.metrics[output] = {name: scorer.result() for name, scorer in scorers.items()}
    if describer:
        result.content = describer.result()
    if output.level is not None:
        result.kbps[output] = outputs.kilobits_a_second(output)
