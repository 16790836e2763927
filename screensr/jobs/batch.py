"""Enlarging many files, so that one bad file does not stop the rest."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import Cancelled, ScreensrError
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

    def job(self, workers: Workers) -> Job:
        """An existing result is resumed, which skips it if it is this very job's."""
        resume = self.resume or (not self.overwrite and os.path.isfile(self.target))
        return Job(*self[:3], overwrite=self.overwrite, resume=resume, workers=workers)


def _attempt(job: Job, progress: Progress | None = None) -> bool | ScreensrError:
    """Whether the job was skipped, or its fault."""
    try:
        job.run(progress)
    except Cancelled:
        raise
    except ScreensrError as error:
        return error
    return job.skipped


def _attempt_alone(file: _File, threads: int) -> bool | ScreensrError:
    return _attempt(file.job(Workers(threads=threads)))


class Batch:
    """A `Job` for each of some files, and for each video and picture in some folders.

    Args:
        folder: Where the results go; None is beside their sources.
        recursive: Take the subfolders too, and keep their tree.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        folder: Path | None,
        options: Options,
        *,
        recursive: bool = False,
        overwrite: bool = False,
        resume: bool = False,
        workers: Workers | None = None,
    ) -> None:
        targets = name_targets(inputs, folder, options, recursive)
        self._files = [_File(*pair, options, overwrite, resume) for pair in targets.items()]
        self._workers = workers or Workers()
        self._job: Job | None = None
        self._cancelled = False

    def cancel(self) -> None:
        """From any thread. `run` raises `Cancelled`."""
        self._cancelled = True
        if self._job:
            self._job.cancel()

    def _check_not_cancelled(self) -> None:
        if self._cancelled:
            raise Cancelled("cancelled")

    def run(self, progress: Progress | None = None) -> Summary:
        """Each fault is logged. `progress` counts the frames of each file in turn, or the files
        if several are enlarged at once."""
        summary = Summary()
        for file, outcome in self._outcomes(progress):
            if isinstance(outcome, ScreensrError):
                log.error(outcome)
                summary.failed.append(file.source)
            elif outcome:
                summary.skipped.append(file.source)
            else:
                summary.written.append(file.target)
        return summary

    def _outcomes(self, progress: Progress | None) -> Iterator[tuple[_File, bool | ScreensrError]]:
        files, workers = self._files, self._workers
        # With enough files to go round, whole files are the better unit: most have one segment.
        if not workers.inline and workers.ray is None and len(files) >= workers.processes:
            outcomes = workers.run(_attempt_alone, files, self._check_not_cancelled)
            for done, (position, outcome) in enumerate(outcomes, 1):
                yield files[position], outcome
                if progress:
                    progress(done, len(files))
            return
        for file in files:
            self._job = file.job(workers)
            self._check_not_cancelled()
            yield file, _attempt(self._job, progress)


def job_for(
    inputs: Sequence[str],
    output: str | None,
    options: Options,
    *,
    recursive: bool = False,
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
        return Batch(
            files,
            target,
            options,
            recursive=recursive,
            overwrite=overwrite,
            resume=resume,
            workers=workers,
        )
    elif output and _is_folder(output):
        [target] = name_targets(files, target, options).values()
    return Job(sources[0], target, options, overwrite=overwrite, resume=resume, workers=workers)


def _is_folder(name: str) -> bool:
    return os.path.isdir(name) or name.endswith(("/", os.sep)) or not Path(name).suffix
