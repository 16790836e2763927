"""Enlarging many files, so that one bad file does not stop the rest."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import ScreensrError
from screensr.core.files import MEDIA_SUFFIXES
from screensr.jobs.job import Job
from screensr.jobs.options import Options
from screensr.jobs.targets import name_targets
from screensr.jobs.workers import Progress, Workers
from screensr.video.source import as_source

log = logging.getLogger(__name__)


@dataclass
class Summary:
    """The results that were written, and the sources that were skipped or failed."""

    written: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    failed: list[Path] = field(default_factory=list)


class _File(NamedTuple):
    source: Path
    target: Path
    options: Options
    overwrite: bool
    resume: bool

    def attempt(self, workers: Workers, progress: Progress | None) -> str | None:
        """Returns the fault, if there is one."""
        job = Job(*self[:3], overwrite=self.overwrite, resume=self.resume, workers=workers)
        try:
            job.run(progress)
        except ScreensrError as error:
            return str(error)
        return None


def _attempt_alone(file: _File, threads: int) -> str | None:
    return file.attempt(Workers(threads=threads), None)


class Batch:
    """A `Job` for each of some files, and for each video and picture in some folders."""

    def __init__(
        self,
        inputs: Sequence[Path],
        folder: Path | None,
        options: Options,
        *,
        overwrite: bool = False,
        resume: bool = False,
        workers: Workers | None = None,
    ) -> None:
        targets = name_targets(inputs, folder, options)
        self._files = [_File(*pair, options, overwrite, resume) for pair in targets.items()]
        self._workers = workers or Workers()

    def run(self, progress: Progress | None = None) -> Summary:
        summary, files, workers = Summary(), [], self._workers
        for file in self._files:
            if file.target.is_file() and not file.overwrite:
                summary.skipped.append(file.source)
            else:
                files.append(file)

        def record(file: _File, fault: str | None) -> None:
            if fault:
                log.error(fault)
                summary.failed.append(file.source)
            else:
                summary.written.append(file.target)

        # With enough files to go round, whole files are the better unit: most have one segment.
        if not workers.inline and workers.ray is None and len(files) >= workers.processes:
            for done, (position, fault) in enumerate(workers.run(_attempt_alone, files), 1):
                record(files[position], fault)
                if progress:
                    progress(done, len(files))
        else:
            for file in files:
                record(file, file.attempt(workers, progress))
        return summary


def job_for(
    inputs: Sequence[str],
    output: str | None,
    options: Options,
    *,
    overwrite: bool = False,
    resume: bool = False,
    workers: Workers | None = None,
) -> Job | Batch:
    """From names as a user types them: files, folders or a stream, and a file, a folder or "-"."""
    sources = [as_source(name) for name in inputs]
    files = [source for source in sources if isinstance(source, Path)]
    target = Path(output) if output else None
    if files != sources or options.realtime or output == "-":
        if len(sources) > 1:
            raise ScreensrError("a live stream takes one input")
    elif len(files) > 1 or os.path.isdir(files[0]):
        if target and not os.path.isdir(target) and target.suffix.lower() in MEDIA_SUFFIXES:
            raise ScreensrError(f"{target}: with several inputs, the output must be a folder")
        return Batch(files, target, options, overwrite=overwrite, resume=resume, workers=workers)
    elif output and _is_folder(output):
        [target] = name_targets(files, target, options).values()
    return Job(sources[0], target, options, overwrite=overwrite, resume=resume, workers=workers)


def _is_folder(name: str) -> bool:
    return os.path.isdir(name) or name.endswith(("/", os.sep)) or not Path(name).suffix
