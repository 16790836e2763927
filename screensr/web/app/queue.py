"""Works through the queued tasks of one kind, one at a time, on a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from screensr.core.errors import Cancelled, ScreensrError
from screensr.core.files import is_image
from screensr.jobs.job import Job
from screensr.jobs.targets import default_target
from screensr.transcript.run import transcribe
from screensr.web.app.library import Library
from screensr.web.app.records import JobRecord, Task
from screensr.web.app.settings import Settings, TaskKind

_SETTLING_SECONDS = 2
"""How long a task runs before its own speed replaces the estimate."""

type Progress = Callable[[int, int | None], None]


def restore(source: Path, folder: Path, settings: Settings, progress: Progress) -> Path:
    options = settings.options()
    target = folder / default_target(source, options).name
    return Job(source, target, options, resume=True, overwrite=is_image(source)).run(progress)


def read(source: Path, folder: Path, settings: Settings, progress: Progress) -> Path:
    chosen = settings.model_dump(include={"model", "crop", "start", "end"})
    target = folder / "transcript.json"
    transcribe(source, progress=progress, **chosen).save(target, overwrite=True)
    return target


_WORK = {"restore": restore, "read": read}


class TaskQueue:
    """Tasks that an earlier run left unfinished go on as soon as it is made."""

    def __init__(self, library: Library, kind: TaskKind) -> None:
        self._library, self._kind = library, kind
        self._changed = threading.Condition(library.lock)
        self._running: Task | None = None
        self._closed = False
        for _, task in self._active():
            task.state = "queued"
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: JobRecord, settings: Settings, seconds: float | None = None) -> None:
        """`seconds` is how long it is expected to take."""
        with self._changed:
            self.cancel(job)
            job.tasks[self._kind] = Task(settings=settings, seconds_left=seconds)
            self._library.save(job)
            self._changed.notify_all()

    def cancel(self, job: JobRecord) -> None:
        """Returns once the work has stopped. A restoration keeps its finished segments."""
        with self._changed:
            if (task := job.tasks.get(self._kind)) and task.is_active:
                task.state = "cancelled"
                self._library.save(job)
            self._changed.wait_for(lambda: task is None or self._running is not task)

    def close(self) -> None:
        """Stop, and leave the running task to the next run."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _active(self) -> list[tuple[JobRecord, Task]]:
        tasks = ((job, job.tasks.get(self._kind)) for job in self._library.jobs())
        return [(job, task) for job, task in tasks if task and task.is_active]

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._active())
                if self._closed:
                    return
                job, task = min(self._active(), key=lambda pair: pair[1].queued_at)
                task.state, self._running = "running", task
            self._run(job, task)
            with self._changed:
                self._running = None
                self._changed.notify_all()
                with suppress(ScreensrError):  # On a full disk, the page still shows the outcome.
                    self._library.save(job)

    def _run(self, job: JobRecord, task: Task) -> None:
        library, thread = self._library, threading.get_ident()
        first: tuple[float, int] | None = None

        def progress(done: int, total: int | None) -> None:
            nonlocal first
            if self._closed or task.state == "cancelled":
                raise Cancelled
            first = first or (time.monotonic(), done)  # Resumed work says nothing of the speed.
            elapsed, made = time.monotonic() - first[0], done - first[1]
            task.progress = done / total if total else 0
            if total and made > 1 and elapsed > _SETTLING_SECONDS:
                task.seconds_left = elapsed * (total - done) / made

        class Warnings(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                if record.thread == thread:
                    task.message = library.plain(job, record.getMessage())

        logger, warnings = logging.getLogger("screensr"), Warnings(logging.WARNING)
        logger.addHandler(warnings)
        try:
            source, folder = library.source(job), library.folder_of(job, self._kind)
            task.result = _WORK[self._kind](source, folder, task.settings, progress).name
            task.state = "done"
        except Cancelled:
            pass
        except Exception as error:  # Whatever one file does, the queue goes on.
            is_ours = isinstance(error, ScreensrError)
            task.message = library.plain(job, error if is_ours else f"{job.source.name}: {error!r}")
            task.state = "failed"
        finally:
            logger.removeHandler(warnings)
