"""A checksum inside a model's file. Damaged weights would still run, and draw nonsense."""

import hashlib
import re
from pathlib import Path

from screensr.errors import ScreensrError, blame

_MARK = b"screensr-sha256:"
BLANK_SEAL = {"checksum": _MARK.decode() + "0" * 64}
"""Goes into the file's metadata."""

_BLANK = BLANK_SEAL["checksum"].encode()


def sealed(content: bytes) -> bytes:
    return content.replace(_BLANK, _MARK + hashlib.sha256(content).hexdigest().encode(), 1)


def check_seal(path: Path) -> None:
    """Files of screensr 0.1 and of other projects have none."""
    with blame(path):
        content = path.read_bytes()
    found = re.search(_MARK + b".{64}", content, re.DOTALL)
    if found and sealed(content.replace(found[0], _BLANK, 1)) != content:
        raise ScreensrError(f"{path}: damaged, or changed since screensr wrote it")
