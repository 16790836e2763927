"""Writing files so that they appear whole or not at all, and finding the ones to read."""

import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from screensr.core.errors import ScreensrError, as_user_error

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".webp", ".bmp"})
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".flv", ".ts", ".wmv", ".y4m", ".ogv"}
)
MEDIA_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES
_LARGEST_TEXT = 256 << 20


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def find_media(
    paths: Iterable[Path], suffixes: Collection[str] = MEDIA_SUFFIXES, recursive: bool = False
) -> list[Path]:
    """The given files, with each folder replaced by the visible media files in it."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        inside = [
            file
            for file in sorted(path.glob("**/*" if recursive else "*"))
            if file.suffix.lower() in suffixes
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not inside:
            raise ScreensrError(f"{path}: the folder holds no videos or screenshots")
        found += inside
    return list(dict.fromkeys(found))


def check_target(target: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, an output that would destroy something."""
    check_folder(target.parent)
    with as_user_error(target):
        if not target.exists():
            return
        if any(source.exists() and target.samefile(source) for source in inputs):
            raise ScreensrError(f"{target}: the output would replace an input")
        if not target.is_file():
            raise ScreensrError(f"{target}: exists and is not a regular file")
    if not overwrite:
        raise ScreensrError(f"{target}: already exists; pass `overwrite` to replace it")


def check_folder(folder: Path) -> None:
    """Refuse, before any work, a folder that results could not be written into."""
    with as_user_error(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ScreensrError(f"{existing}: is a file, not a folder")
    if not os.access(existing, os.W_OK):
        raise ScreensrError(f"{existing}: no permission to write here")


@contextmanager
def atomic(target: Path, folder: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path, in `folder` or beside `target`, that becomes it on success."""
    draft = (folder or target.parent) / f".{secrets.token_hex(6)}{target.suffix}"
    with as_user_error(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if target.is_file():  # A private file stays private.
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 or UTF-32 as Windows saves them."""
    with as_user_error(path):
        if path.stat().st_size > _LARGEST_TEXT:
            raise ScreensrError(f"{path}: larger than the limit of {_LARGEST_TEXT >> 20} MiB")
        data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise ScreensrError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ScreensrError(f"{path}: not valid JSON: {error}") from None


def write_text(target: Path, text: str, encoding: str = "utf-8") -> None:
    with atomic(target) as draft:
        draft.write_text(text, encoding=encoding, errors="replace", newline="")


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keeps other screensr processes from changing a file between reading and writing it."""
    from filelock import FileLock

    with as_user_error(path), FileLock(path.with_name(f".{path.name}.lock"), timeout=10):
        yield
