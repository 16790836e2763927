"""Enlarging many files, so that one bad file does not stop the rest."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import ScreensrError
from screensr.jobs.job import upscale_file
from screensr.jobs.options import Options
from screensr.jobs.workers import Progress, Workers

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
