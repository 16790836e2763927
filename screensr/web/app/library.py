"""The app's folder. It holds

copies/ID/NAME      a file that was dropped on the page
jobs/ID/job.json    a job, with its thumbnail, and a folder for each task's result
"""

import json
import logging
import os
import re
import secrets
import shutil
import threading
from collections.abc import AsyncIterable
from contextlib import suppress
from pathlib import Path

import anyio
from PIL import Image

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import is_image, read_json, write_text
from screensr.core.frame import Frame
from screensr.jobs.options import Options
from screensr.video.convert import to_rgb
from screensr.video.indexed import first_frame
from screensr.video.reader import VideoReader
from screensr.web.app.records import JobRecord
from screensr.web.app.settings import Settings, TaskKind

_THUMBNAIL = (160, 160)
_UNFINISHED = ".uploading"
_LONGEST_STEM = 180
"""In bytes. It leaves room for the endings of a result and of its unfinished work."""

log = logging.getLogger(__name__)


def _file_name(name: str) -> str:
    """One that every system can store."""
    path = Path(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(". ") or "file")
    return path.stem.encode()[:_LONGEST_STEM].decode(errors="ignore") + path.suffix[:8]


def _first_look(source: Path) -> tuple[Frame, Settings]:
    """Its first frame, and the settings that `upscale` would choose for it."""
    if is_image(source):
        return first_frame(source), Settings()
    with VideoReader(source, threads=1) as reader:
        return next(reader.frames()), Settings(model=Options().for_video(reader).spec.name)


class Library:
    """Hold `lock` to change a job, and then `save` it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.lock = threading.RLock()
        self._jobs: dict[str, JobRecord] = {}
        self._unreadable: set[str] = set()
        with as_user_error(folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)

    def jobs(self) -> list[JobRecord]:
        """Newest first. A second `screensr app` may have added some on disk."""
        with self.lock:
            for path in self.folder.glob("jobs/*/job.json"):
                if (name := path.parent.name) not in self._jobs and name not in self._unreadable:
                    try:
                        self._jobs[name] = JobRecord.model_validate(read_json(path) | {"id": name})
                    except ScreensrError, ValueError, TypeError:
                        self._unreadable.add(name)
                        log.warning(f"{path}: not a job that this screensr reads; it is left out")
            return sorted(self._jobs.values(), key=lambda job: -job.added_at)

    def job(self, name: str) -> JobRecord:
        if job := self._jobs.get(name):
            return job
        raise ScreensrError("that job has been removed")

    def source(self, job: JobRecord) -> Path:
        return self.folder / job.source

    def folder_of(self, job: JobRecord, kind: TaskKind | None = None) -> Path:
        return self.folder / "jobs" / job.id / (kind or "")

    def thumbnail(self, job: JobRecord) -> Path:
        return self.folder_of(job) / "thumbnail.jpg"

    def plain(self, job: JobRecord, message: object) -> str:
        """A message about the job, with its file called by its name alone."""
        return str(message).replace(str(self.source(job)), job.source.name)

    def save(self, job: JobRecord) -> None:
        with self.lock:
            if self._jobs.get(job.id) is job:
                fields = job.model_dump(exclude={"id"})
                write_text(self.folder_of(job) / "job.json", json.dumps(fields, default=os.fspath))

    def add(self, source: Path) -> JobRecord:
        """A new job. If its file cannot be read, the job says why."""
        job = JobRecord(source=source)
        with as_user_error(self.folder):
            self.folder_of(job).mkdir(parents=True)
            try:
                frame, job.settings = _first_look(self.source(job))
                picture = Image.fromarray(to_rgb(frame))
                picture.thumbnail(_THUMBNAIL)
                picture.save(self.thumbnail(job))
            except ScreensrError as error:
                job.fault = self.plain(job, error)
        with self.lock:
            self._jobs[job.id] = job
            self.save(job)
        return job

    async def receive(self, name: str, chunks: AsyncIterable[bytes]) -> Path:
        """Stream a dropped file to disk. Returns the copy's path, relative to the folder."""
        folder = self.folder / "copies" / secrets.token_hex(6)
        try:
            with as_user_error(name):
                folder.mkdir(parents=True)
                async with await anyio.open_file(folder / _UNFINISHED, "wb") as file:
                    async for chunk in chunks:
                        await file.write(chunk)
                copy = (folder / _UNFINISHED).rename(folder / _file_name(name))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return copy.relative_to(self.folder)

    def delete_unfinished_uploads(self) -> None:
        for path in list(self.folder.glob(f"copies/*/{_UNFINISHED}")):
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()

    def remove(self, job: JobRecord) -> None:
        """With its results, and with its copy unless another job uses that. Never an original."""
        source = self.source(job).resolve()
        with self.lock, as_user_error(job.source.name):
            users = {self.source(other).resolve() for other in self.jobs() if other is not job}
            if any(used.is_relative_to(self.folder_of(job).resolve()) for used in users):
                raise ScreensrError(f"{job.source.name}: another job works on its result")
            is_ours = job.is_copy and source.parent.parent == (self.folder / "copies").resolve()
            if is_ours and source not in users and source.parent.exists():
                shutil.rmtree(source.parent)
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder_of(job))
            self._jobs.pop(job.id, None)
