"""The folder beside a result that claims its name, and holds finished segments until the join."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import UNFINISHED_SUFFIX, check_folder, read_json, write_text
from screensr.jobs.provenance import Record

_RECORD = "job.json"
_LOCK = "lock"


class Workspace:
    """While it is entered, no other job can write `target`.

    The folder is removed afterwards, unless it holds work to resume.
    """

    def __init__(self, target: Path) -> None:
        self._target = target
        self.folder = target.with_name(target.name + UNFINISHED_SUFFIX)
        self._lock = FileLock(self.folder / _LOCK)
        self._began = False

    def __enter__(self) -> Self:
        check_folder(self._target.parent)
        with as_user_error(self._target):
            self.folder.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in self.folder.iterdir()}
            if names and not names & {_LOCK, _RECORD}:
                raise ScreensrError(
                    f"{self.folder}: is in the way; move it or choose another output"
                )
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise ScreensrError(f"{self._target}: another screensr is writing it") from None
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if self.has_work:
            if error and self._began:
                error.add_note("run it again with `resume` to continue")
            self._lock.release()
            return
        with suppress(OSError):
            self.clear()
            # Before the release, or it might by then be another job's. Windows refuses that.
            (self.folder / _LOCK).unlink()
        self._lock.release()
        with suppress(OSError):
            if sys.platform == "win32":
                (self.folder / _LOCK).unlink(missing_ok=True)
            self.folder.rmdir()

    @property
    def has_work(self) -> bool:
        return (self.folder / _RECORD).exists() and any(self.folder.glob("[0-9]*.mp4"))

    def clear(self) -> None:
        """The record goes first and the lock stays, so what a kill leaves is known as waste."""
        (self.folder / _RECORD).unlink(missing_ok=True)
        for path in self.folder.iterdir():
            if path.name != _LOCK:
                path.unlink(missing_ok=True)

    def difference(self, record: Record) -> str | None:
        """The first entry in which the job whose work is here differs from `record`."""
        before = read_json(self.folder / _RECORD)
        if not isinstance(before, dict):
            raise ScreensrError(f"{self.folder}: its {_RECORD} is damaged")
        return next((name for name in record if before.get(name) != record[name]), None)

    def begin(self, record: Record, resume: bool) -> None:
        """Keep the segments that are here if they are this job's, and refuse any others."""
        with as_user_error(self.folder):
            if not self.has_work:
                self.clear()
                write_text(self.folder / _RECORD, json.dumps(record))
            elif not resume:
                raise ScreensrError(
                    f"{self.folder}: holds an unfinished run; add `resume`, "
                    "or delete it to start again"
                )
            elif changed := self.difference(record):
                raise ScreensrError(
                    f"{self.folder}: the {changed} has changed since this run began; "
                    "restore it, or delete the folder to start again"
                )
            for draft in self.folder.glob(".*"):
                draft.unlink()
        self._began = True
