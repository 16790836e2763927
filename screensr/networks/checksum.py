"""A checksum inside a model's file. Damaged weights would still run, and draw nonsense."""

import hashlib
import re
from pathlib import Path

from screensr.core.errors import ScreensrError, as_user_error

_MARK = b"screensr-sha256:"
BLANK_CHECKSUM = {"checksum": _MARK.decode() + "0" * 64}
"""Goes into the file's metadata."""

_BLANK = BLANK_CHECKSUM["checksum"].encode()


def with_checksum(content: bytes) -> bytes:
    return content.replace(_BLANK, _MARK + hashlib.sha256(content).hexdigest().encode(), 1)


def verify_checksum(path: Path) -> None:
    """Files of screensr 0.1 and of other projects have none."""
    with as_user_error(path):
        content = path.read_bytes()
    found = re.search(_MARK + b".{64}", content, re.DOTALL)
    if found and with_checksum(content.replace(found[0], _BLANK, 1)) != content:
        raise ScreensrError(f"{path}: damaged, or changed since screensr wrote it")
