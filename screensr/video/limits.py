"""What is refused before any work."""

from pathlib import Path

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Size

MAX_SIDE = 16_000
MAX_PIXELS = 8192 * 4352
MAX_STREAMS = 64
LIMIT = f"the limit is {MAX_PIXELS / 1e6:.1f} megapixels (8K) and {MAX_SIDE} pixels a side"


def check_file(path: Path) -> None:
    with as_user_error(path):
        if path.is_dir():
            raise ScreensrError(f"{path}: is a folder, not a file")
        if path.stat().st_size == 0:
            raise ScreensrError(f"{path}: the file is empty")


def check_size(subject: object, size: Size, what: str = "the picture") -> None:
    if max(size) > MAX_SIDE or size.width * size.height > MAX_PIXELS:
        raise ScreensrError(f"{subject}: {what} is too large at {size}; {LIMIT}")
