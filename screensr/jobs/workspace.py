"""The folder that holds a job's finished segments until they are joined."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path

from filelock import FileLock, Timeout

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import write_text
from screensr.jobs.options import Options

SUFFIX = ".parts"
_RECORD = "job.json"
_LOCK = "lock"

Record = dict[str, str]


def folder_for(target: Path) -> Path:
    return target.with_name(target.name + SUFFIX)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_of(source: Path, options: Options) -> Record:
    """Everything that decides the segments' content. The device does so only by rounding."""
    values = {field.name: getattr(options, field.name) for field in fields(options)}
    values |= {"model": options.spec.digest(), "device": None, "correct_text": options.correction}
    with as_user_error(source):
        return {"input": _digest(source), **{f"`{name}`": str(v) for name, v in values.items()}}


def _has_work(folder: Path) -> bool:
    return any(folder.glob("[0-9]*.mp4"))


def signature(record: Record) -> str:
    """Stored in the result, so that `--resume` can tell its own finished work from another file."""
    return f"screensr {hashlib.sha256(json.dumps(record).encode()).hexdigest()[:16]}"


def discard(target: Path) -> None:
    """What a run left if it was killed between writing its result and tidying up."""
    if any((folder_for(target) / name).exists() for name in (_RECORD, _LOCK)):
        shutil.rmtree(folder_for(target), ignore_errors=True)


@contextmanager
def workspace(record: Record, target: Path, resume: bool) -> Iterator[Path]:
    """The job's folder, locked. It is removed afterwards, unless it holds work to resume."""
    folder = folder_for(target)
    with as_user_error(target):
        folder.mkdir(parents=True, exist_ok=True)
        if (
            not (folder / _LOCK).exists()
            and not (folder / _RECORD).exists()
            and any(folder.iterdir())
        ):
            raise ScreensrError(f"{folder}: is in the way; move it or choose another output")
        lock = FileLock(folder / _LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise ScreensrError(f"{target}: another screensr is writing it") from None
    finished = False
    try:
        with as_user_error(folder, ValueError):
            _claim(folder, record, resume)
        try:
            yield folder
        except BaseException as error:
            if _has_work(folder):
                error.add_note("run the same command with `resume` to continue")
            raise
        finished = True
    finally:
        lock.release()
        with suppress(OSError):
            if finished or not _has_work(folder):
                shutil.rmtree(folder)


def _claim(folder: Path, record: Record, resume: bool) -> None:
    if _has_work(folder):
        if not resume:
            raise ScreensrError(
                f"{folder}: holds an unfinished run; add `resume`, or delete it to start again"
            )
        before = json.loads((folder / _RECORD).read_text("utf-8"))
        if not isinstance(before, dict):
            raise ValueError(f"its {_RECORD} is damaged")
        if changed := next((name for name in record if before.get(name) != record[name]), None):
            raise ScreensrError(
                f"{folder}: the {changed} has changed since this run began; "
                "restore it, or delete the folder to start again"
            )
    for draft in folder.glob(".*"):
        draft.unlink()
    write_text(folder / _RECORD, json.dumps(record))
