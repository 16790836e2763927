"""Measuring every case, here or on other workers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from screensr.benchmark.descriptors import describe
from screensr.benchmark.legibility import Readings, read_case
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.outputs import MethodOutputs, open_outputs
from screensr.benchmark.protocols import Protocol
from screensr.benchmark.study import SOURCE, Case, Output
from screensr.core.choices import Device
from screensr.core.frame import Box
from screensr.correction.readers import open_reader
from screensr.correction.settings import TextCorrection
from screensr.jobs.workers import Progress, Workers
from screensr.video.convert import crop
from screensr.video.indexed import IndexedVideo

_reader = lru_cache(maxsize=1)(open_reader)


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
    cases: Sequence[Case], settings: Settings, workers: Workers, progress: Progress
) -> list[Measurements]:
    done = {}
    progress(0, len(cases))
    for position, result in workers.run(_measure_case, [(case, settings) for case in cases]):
        done[position] = result
        progress(len(done), len(cases))
    return [done[position] for position in range(len(cases))]


def _measure_case(task: tuple[Case, Settings], threads: int) -> Measurements:
    (case, settings), result = task, Measurements()
    choices = settings.engine, settings.language, settings.correction, settings.device
    ocr, correct = _reader(*choices, threads) if case.regions else (None, None)
    whole = bool(settings.metrics)
    with open_outputs(case, settings.protocol, settings.device, threads, whole) as outputs:
        if ocr:
            result.text = read_case(outputs, ocr, correct)
        if whole:
            with IndexedVideo(case.source) as source:
                result.content = describe(source)
                for output in case.outputs:
                    if output.method != SOURCE:
                        result.metrics[output] = _compare(source, outputs, output, settings)
                    if output.level is not None:
                        result.kbps[output] = outputs.kilobits_a_second(output)
    return result


def _compare(
    source: IndexedVideo, outputs: MethodOutputs, output: Output, settings: Settings
) -> dict[str, float]:
    metrics = {
        name: METRICS[name].start(settings.every or METRICS[name].every, settings.device)
        for name in settings.metrics
    }
    view = Box.at(0, 0, outputs.case.size)
    for reference, distorted in zip(source.frames(), outputs.frames(output), strict=True):
        for metric in metrics.values():
            metric.add(crop(reference, view), distorted)
    return {name: metric.result() for name, metric in metrics.items()}
