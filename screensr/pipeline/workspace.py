"""The folder that holds a job's finished segments until they are joined."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from screensr.errors import ScreensrError, blame
from screensr.files import write_text
from screensr.pipeline.segments import Plan
from screensr.runtime.catalog import KERNELS, model_file

SUFFIX = ".parts"
_RECORD = "job.json"
_LOCK = "lock"


def folder_for(target: Path) -> Path:
    return target.with_name(target.name + SUFFIX)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _record(plan: Plan) -> dict[str, str]:
    """Everything that decides the segments' content. The device does so only by rounding."""
    options = asdict(plan.options)
    del options["device"]
    if plan.options.model not in KERNELS:
        options["model"] = _digest(model_file(plan.options.model))
    return {
        "input": _digest(plan.source),
        **{f"--{name}": str(value) for name, value in options.items()},
        "screensr version": str((plan.encoding, plan.size, plan.segments)),
    }


def _has_work(folder: Path) -> bool:
    return any(folder.glob("[0-9]*.mp4"))


def is_finished(source: Path, target: Path) -> bool:
    """Whether there is a result newer than its source and any segments, which are then dropped:
    a run can be killed between writing its result and tidying up."""
    folder = folder_for(target)
    with blame(target):
        earlier = [source, *folder.glob("[0-9]*.mp4"), *folder.glob(_RECORD)]
        if not target.is_file() or target.samefile(source):
            return False
        if any(path.stat().st_mtime > target.stat().st_mtime for path in earlier):
            return False
        if (folder / _RECORD).exists() or (folder / _LOCK).exists():
            shutil.rmtree(folder)
    return True


@contextmanager
def workspace(plan: Plan, target: Path, resume: bool) -> Iterator[Path]:
    """The job's folder, locked. It is removed afterwards, unless it holds work to resume."""
    folder = folder_for(target)
    with blame(target):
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
        with blame(folder, ValueError):
            _claim(folder, _record(plan), resume)
        try:
            yield folder
        except BaseException as error:
            if _has_work(folder):
                error.add_note("run the same command with --resume to continue")
            raise
        finished = True
    finally:
        lock.release()
        with suppress(OSError):
            if finished or not _has_work(folder):
                shutil.rmtree(folder)


def _claim(folder: Path, record: dict[str, str], resume: bool) -> None:
    if _has_work(folder):
        if not resume:
            raise ScreensrError(
                f"{folder}: holds an unfinished run; add --resume, or delete it to start again"
            )
        before = json.loads((folder / _RECORD).read_text("utf-8"))
        if changed := next((name for name in record if before.get(name) != record[name]), None):
            raise ScreensrError(
                f"{folder}: the {changed} has changed since this run began; "
                "restore it, or delete the folder to start again"
            )
    for draft in folder.glob(".*"):
        draft.unlink()
    write_text(folder / _RECORD, json.dumps(record))
