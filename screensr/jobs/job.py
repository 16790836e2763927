"""The one job: a video, a picture or a live stream in, and its enlarged copy out."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from screensr.core.errors import Cancelled, ScreensrError, as_user_error
from screensr.core.files import check_target, is_image
from screensr.core.frame import Size
from screensr.core.threads import finish_on_interrupt
from screensr.jobs.options import Options
from screensr.jobs.provenance import Provenance, Record, read_provenance, record_of, signature
from screensr.jobs.segments import SegmentedVideo
from screensr.jobs.stream import STDOUT, upscale_stream
from screensr.jobs.targets import default_target
from screensr.jobs.workers import Progress, Workers
from screensr.jobs.workspace import Workspace
from screensr.video.excerpt import Excerpt
from screensr.video.indexed import IndexedVideo
from screensr.video.reader import VideoReader
from screensr.video.source import FileInput, as_source
from screensr.video.writer import container_for

_PIPE_PATIENCE = 3.0
"""The seconds that an interrupted job waits for a program that has stopped reading its output."""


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
        """From any thread. `run` raises `Cancelled`, and finished segments stay for resuming.

        A live stream ends as if its source had, and `run` returns.
        """
        self._stop.set()

    def discard(self) -> None:
        """Delete the unfinished work that lies beside the target."""
        with Workspace(self.target) as workspace, as_user_error(workspace.folder):
            workspace.clear()

    def plan(self) -> Plan:
        """Read a file, and write nothing."""
        source, options = Path(self.source), self.options
        with self._excerpt(None if is_image(source) else self._reader()) as excerpt:
            if excerpt.video.reader is None:
                size = options.geometry.output_size(excerpt.size, source, picture=True)
            else:
                sphere = options.sphere(excerpt.video.track.sphere)
                size = options.output_size(excerpt.size, source, sphere).even()
            return Plan(size, excerpt.size, len(excerpt.numbers), float(excerpt.duration))

    def run(self, progress: Progress | None = None) -> Path:
        """Write the result and return its path.

        Raises:
            ScreensrError: With one line that names the file and the cause.
        """

        def report(done: int, total: int | None) -> None:
            if total is not None and self._stop.is_set():
                raise Cancelled(f"{self.source}: cancelled")
            if progress:
                progress(done, total)

        if isinstance(self.source, str) or self.options.realtime or self.target == STDOUT:
            self._run_stream(report)
        elif is_image(self.source):
            self._run_picture(self.source, report)
        else:
            self._run_video(report)
        return self.target

    def _reader(self) -> VideoReader:
        keep_depth = self.options.keeps_depth(self.target)
        return VideoReader(Path(self.source), self._workers.decoders, keep_depth, self._stop)

    def _excerpt(self, reader: VideoReader | None) -> Excerpt:
        video, options = IndexedVideo(Path(self.source), reader=reader), self.options
        return Excerpt(video, options.crop, options.start, options.end)

    def _check_target(self, overwrite: bool) -> None:
        source = Path("/dev/stdin" if self.source == "-" else self.source)
        check_target(self.target, overwrite, [source])

    @contextmanager
    def _claim(self) -> Iterator[Workspace]:
        self._check_target(self._overwrite or self._resume)
        with Workspace(self.target) as workspace:
            self._check_target(self._overwrite or self._resume)  # A job may just have ended.
            yield workspace

    @property
    def _may_be_finished(self) -> bool:
        return not self._overwrite and os.path.isfile(self.target)

    def _check_finished(self, record: Record) -> None:
        """An existing target must be the result of this input with these options."""
        found = read_provenance(self.target)
        if found is None or found.signature != signature(record):
            raise ScreensrError(
                f"{self.target}: already exists, but is not the result of {self.source} with "
                "these options; pass `overwrite` to replace it"
            )
        self.skipped = True

    def _run_stream(self, report: Progress) -> None:
        options, is_piped = self.options, self.target == STDOUT
        if self._resume or self._workers.ray:
            raise ScreensrError("a live stream takes neither `resume` nor `ray`")
        if options.start is not None or options.end is not None:
            raise ScreensrError(
                "`start` and `end` need a file as input and as output, not `realtime`"
            )

        def work() -> None:
            with nullcontext() if is_piped else self._claim():
                upscale_stream(self.source, self.target, options, report, self._stop)

        finish_on_interrupt(work, self._stop, _PIPE_PATIENCE if is_piped else None)

    def _run_picture(self, source: Path, report: Progress) -> None:
        from screensr.jobs.picture import upscale_picture  # Videos start without Pillow.
        from screensr.video.images import read_image

        with closing(FileInput(source, self._stop)) as file, self._claim():
            record = record_of(file.digest(), self.options)
            if self._may_be_finished:
                self._check_finished(record)
                return
            report(0, 1)
            screenshot, tag = read_image(source), Provenance.of(record, self.options).tag
            file.check_unchanged()
            upscale_picture(source, screenshot, self.target, self.options, tag)
            report(1, 1)

    def _run_video(self, report: Progress) -> None:
        with self._reader() as reader, self._claim() as workspace:
            container_for(self.target)
            digest = reader.file.digest()
            if self._may_be_finished:
                next(reader.frames())
                record = record_of(digest, self.options.for_video(reader))
                self._check_finished(record)
                # Its own segments are still here if it was killed before it had tidied up.
                if not workspace.has_work or workspace.difference(record):
                    return
                reader.rewind()
            excerpt = self._excerpt(reader)
            options = self.options.for_video(reader)
            options.warn_of_lost_depth(reader, self.target)
            record = record_of(digest, options)
            video = SegmentedVideo(excerpt, self.target, options, workspace.folder)
            workspace.begin(record | {"screensr version": _version() + video.layout}, self._resume)
            video.write(self._workers, report)
            self._check_target(self._overwrite or self.skipped)
            video.join(Provenance.of(record, options, float(excerpt.span.origin)).tag)
            with as_user_error(workspace.folder):
                workspace.clear()


def _version() -> str:
    from importlib.metadata import distributions

    return next((found.version for found in distributions(name="screensr")), "")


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
