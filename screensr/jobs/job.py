"""The one job: a video, a picture or a live stream in, and its enlarged copy out."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from screensr.core.errors import Cancelled, ScreensrError
from screensr.core.files import check_target, is_image
from screensr.core.frame import Size
from screensr.jobs.options import Options
from screensr.jobs.picture import upscale_picture
from screensr.jobs.segments import output_size, upscale_in_segments
from screensr.jobs.stream import STDOUT, upscale_stream
from screensr.jobs.targets import default_target
from screensr.jobs.workers import Progress, Workers
from screensr.jobs.workspace import discard, record_of, signature, workspace
from screensr.video.excerpt import Excerpt
from screensr.video.indexed import IndexedVideo
from screensr.video.join import check_joinable, read_signature
from screensr.video.limits import check_file
from screensr.video.reader import VideoReader
from screensr.video.source import as_source


class Plan(NamedTuple):
    """What a job will write."""

    size: Size
    source_size: Size
    """After the crop."""
    frames: int
    seconds: float


class Job:
    """Enlarges one source. Nothing is read before `plan` or `run`.

    Args:
        source: A file, which is never changed; or as a string a stream's URL, or "-" for stdin.
        target: The file to write, or "-" for stdout. By default NAME_upscaled.mp4 (or .png).
        overwrite: Replace an existing target.
        resume: Continue a run that was interrupted, or do nothing if it was finished.
        workers: Where a video's segments are enlarged.

    Attributes:
        skipped: Whether `run` found its result already there.

    >>> job = Job("talk.mp4", options=Options(start=90, end=150))
    >>> job.run(lambda done, total: print(done, "of", total))
    PosixPath('talk_upscaled.mp4')
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        target: str | os.PathLike[str] | None = None,
        options: Options | None = None,
        *,
        overwrite: bool = False,
        resume: bool = False,
        workers: Workers | None = None,
    ) -> None:
        self.source, self.options = as_source(source), options or Options()
        self.target = default_target(self.source, self.options) if target is None else Path(target)
        self.skipped = False
        self._overwrite, self._resume, self._workers = overwrite, resume, workers or Workers()
        self._stop = threading.Event()

    def cancel(self) -> None:
        """From any thread. `run` raises `Cancelled`, and finished segments stay for resuming."""
        self._stop.set()

    def plan(self) -> Plan:
        """Read a file, and write nothing."""
        with self._open() as excerpt:
            size = output_size(excerpt, self.options)
            return Plan(size, excerpt.size, len(excerpt.numbers), float(excerpt.duration))

    def run(self, progress: Progress | None = None) -> Path:
        """Write the result and return its path.

        Raises:
            ScreensrError: With one line that names the file and the cause.
        """

        def report(done: int, total: int | None) -> None:
            if self._stop.is_set():
                raise Cancelled(f"{self.source}: cancelled")
            if progress:
                progress(done, total)

        if isinstance(self.source, str) or self.options.realtime or self.target == STDOUT:
            self._run_stream(report)
        else:
            self._run_file(self.source, report)
        return self.target

    @contextmanager
    def _open(self) -> Iterator[Excerpt]:
        source, options = Path(self.source), self.options
        reader = None if is_image(source) else VideoReader(source, self._workers.decoders)
        video = IndexedVideo(source, reader=reader)
        with Excerpt(video, options.crop, options.start, options.end) as excerpt:
            yield excerpt

    def _run_stream(self, report: Progress) -> None:
        if self._resume or self._workers.ray:
            raise ScreensrError("a live stream takes neither `resume` nor `ray`")
        if self.target != STDOUT:
            check_target(self.target, self._overwrite, [Path(self.source)])
        upscale_stream(self.source, self.target, self.options, report)

    def _run_file(self, source: Path, report: Progress) -> None:
        target, options, overwrite = self.target, self.options, self._overwrite
        check_file(source)
        may_be_finished = self._resume and not overwrite and os.path.isfile(target)
        check_target(target, overwrite or (may_be_finished and not is_image(source)), [source])
        if is_image(source):
            upscale_picture(source, target, options)
            return
        with self._open() as excerpt:
            assert excerpt.video.reader
            check_joinable(excerpt.video.reader, target, options.encoding(target).encoder)
            record = record_of(source, options)
            if may_be_finished:
                check_target(target, overwrite=read_signature(target) == signature(record))
                discard(target)
                self.skipped = True
                return
            with workspace(record, target, self._resume) as folder:
                upscale_in_segments(
                    excerpt, target, options, folder, signature(record), self._workers, report
                )


def upscale_video(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    processes: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Path:
    """Enlarge a recording or a picture, and return the path of the result.

    Args:
        source: The file to read. It is never changed.
        target: The file to write; by default NAME_upscaled.mp4 (or .png) beside the source.
        overwrite: Replace an existing target.
        resume: Continue a run that was interrupted.
        processes: Spread segments over this many processes. More than one needs the calling
            script to have an `if __name__ == "__main__"` guard.
        ray: Spread segments over the Ray cluster at this address.
        progress: Called with the number of frames done and their total.
        options: `model`, `scale`, `crop`, `start` and the other fields of `screensr.Options`.

    Raises:
        ScreensrError: With one line that names the file and the cause.

    >>> upscale_video("talk.mp4", "large.mp4", scale=2, start=90, end=150)
    PosixPath('large.mp4')
    """
    chosen, workers = Options(**options), Workers(processes, ray)
    job = Job(source, target, chosen, overwrite=overwrite, resume=resume, workers=workers)
    return job.run(progress)
