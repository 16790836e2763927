"""Enlarging many files, so that one bad file does not stop the rest."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from screensr.errors import ScreensrError
from screensr.files import find_media
from screensr.pipeline.job import MARK, Progress, default_target, upscale_file
from screensr.pipeline.options import Options
from screensr.pipeline.workers import Workers

log = logging.getLogger(__name__)


@dataclass
class Summary:
    written: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    failed: list[Path] = field(default_factory=list)


class _Job(NamedTuple):
    source: Path
    target: Path
    options: Options
    overwrite: bool
    resume: bool


def name_targets(inputs: Sequence[Path], folder: Path | None, options: Options) -> dict[Path, Path]:
    found = find_media(inputs)
    # Results of an earlier run lie beside their sources, and are no new input.
    sources = [source for source in found if source in inputs or not source.stem.endswith(MARK)]

    def claims(targets: dict[Path, Path]) -> Counter[str]:
        return Counter(str(path).casefold() for path in targets.values())

    plain = {source: default_target(source, options, folder) for source in sources}
    taken = claims(plain)
    targets = {
        s: default_target(s, options, folder, taken[str(path).casefold()] > 1)
        for s, path in plain.items()
    }
    taken, originals = claims(targets), {source.resolve() for source in sources}
    for source, path in targets.items():
        if taken[str(path).casefold()] > 1:
            raise ScreensrError(f"{source}: another input would also be written to {path}")
        if path.resolve() in originals:
            raise ScreensrError(f"{path}: the output would replace an input")
    return targets


def upscale_many(
    targets: dict[Path, Path],
    options: Options,
    overwrite: bool,
    resume: bool,
    workers: Workers,
    progress: Progress | None = None,
) -> Summary:
    summary, jobs = Summary(), []
    for source, target in targets.items():
        if target.is_file() and not overwrite:
            summary.skipped.append(source)
        else:
            jobs.append(_Job(source, target, options, overwrite, resume))

    def record(job: _Job, fault: str | None) -> None:
        if fault:
            log.error(fault)
        (summary.failed if fault else summary.written).append(job.source if fault else job.target)

    # With enough files to go round, whole files are the better unit: most have one segment.
    if not workers.inline and workers.ray is None and len(jobs) >= workers.processes:
        for position, fault in workers.run(_attempt_alone, jobs):
            record(jobs[position], fault)
            if progress:
                progress(len(summary.written) + len(summary.failed), len(jobs))
    else:
        for job in jobs:
            record(job, _attempt(job, workers, progress))
    return summary


def _attempt(job: _Job, workers: Workers, progress: Progress | None) -> str | None:
    try:
        upscale_file(*job, workers, progress)
    except ScreensrError as error:
        return str(error)
    return None


def _attempt_alone(job: _Job, threads: int) -> str | None:
    return _attempt(job, Workers(threads=threads), None)
