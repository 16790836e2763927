"""Writing files so that they appear whole or not at all, and finding the ones to read."""

import json
import os
import re
import secrets
import shutil
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from screensr.core.errors import ScreensrError, as_user_error

IMAGE_SUFFIXES = frozenset(".png .jpg .jpeg .jfif .webp .bmp .tif .tiff .avif".split())
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .gif .flv .ts .mts .m2ts .mpg .mpeg .wmv .asf .y4m .ogv "
    ".3gp .mxf .nut .ivf .apng".split()
)
MEDIA_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES
UNFINISHED_SUFFIX = ".parts"
"""Of the folder that holds a job's work until it is done."""
_LARGEST_TEXT = 256 << 20
_WINDOWS_CODE_PAGES = "cp1252 cp1250 cp1251 cp1253 cp1254 cp932 gbk cp949 cp950".split()
_OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{4}")
"""No Western word has so many accented letters in a row."""
# Pillow recognises these, but cannot decode them itself.
_NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
_ANIMATIONS = {"AVIF", "FLI", "GIF", "PNG", "WEBP"}
_COMMON_VIDEO = re.compile(rb"\x1aE\xdf\xa3|....ftyp(isom|mp42|qt  )", re.DOTALL)


def picture_formats() -> list[str]:
    from PIL import Image

    Image.init()
    return [name for name in Image.ID if name not in _NOT_PICTURES]


def is_image(path: Path) -> bool:
    """Whether the file holds a still picture, whatever its name. An animation is a video."""
    if not os.path.isfile(path) or path.suffix.lower() in (".mjpeg", ".mjpg"):
        return False
    # Each of Pillow's decoders has its own exceptions for a damaged file.
    with suppress(Exception), path.open("rb") as file:
        if _COMMON_VIDEO.match(file.read(12)):  # Loading those decoders takes a while.
            return False
        from PIL import Image

        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(file, formats=picture_formats())
        except Image.DecompressionBombError:
            return True
        return not (image.format in _ANIMATIONS and getattr(image, "is_animated", False))
    return False


def find_media(
    paths: Iterable[Path], suffixes: Collection[str] = MEDIA_SUFFIXES, recursive: bool = False
) -> list[Path]:
    """The given files, with each folder replaced by the visible media files in it.

    Where pictures are wanted, a picture is found under any name.
    """

    def is_wanted(file: Path) -> bool:
        if file.suffix.lower() in suffixes:
            return os.path.isfile(file)
        return ".png" in suffixes and is_image(file)

    def is_hidden(relative: Path) -> bool:
        return any(p.startswith(".") or p.endswith(UNFINISHED_SUFFIX) for p in relative.parts)

    found: list[Path] = []
    for path in paths:
        if not os.path.isdir(path):
            found.append(path)
            continue
        inside = [
            file
            for file in sorted(path.glob("**/*" if recursive else "*"))
            if not is_hidden(file.relative_to(path)) and is_wanted(file)
        ]
        if not inside:
            raise ScreensrError(f"{path}: the folder holds no videos or screenshots")
        found += inside
    return list(dict.fromkeys(found))


def log_path(video: Path) -> Path:
    """Of the words that were corrected in a result."""
    return video.with_name(f"{video.name}.corrections.json")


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


def _read_bytes(path: Path) -> bytes:
    with as_user_error(path):
        if path.stat().st_size > _LARGEST_TEXT:
            raise ScreensrError(f"{path}: larger than the limit of {_LARGEST_TEXT >> 20} MiB")
        return path.read_bytes()


def read_text(path: Path) -> str:
    """Unicode in any form, or the Western code page of Excel's plain CSV."""
    data = _read_bytes(path)
    with suppress(UnicodeError):  # The detector would reject valid text that looks like noise.
        return data.decode(json.detect_encoding(data))
    from charset_normalizer import from_bytes

    # Among other code pages, its best guess for a short text is often wrong.
    guesses = (
        []
        if _OTHER_SCRIPT.search(data)
        else list(from_bytes(data, cp_isolation=_WINDOWS_CODE_PAGES))
    )
    for guess in guesses:
        if "cp1252" in guess.could_be_from_charset and all(guess.chaos <= g.chaos for g in guesses):
            return str(guess)
    raise ScreensrError(f"{path}: not UTF-8 text; save it as UTF-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(_read_bytes(path))
    except UnicodeError:
        raise ScreensrError(f"{path}: not UTF-8 text; save it as UTF-8") from None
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
