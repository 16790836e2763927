"""The challenge's file names, and which source an output belongs to."""

import re
from pathlib import Path

from screensr.core.frame import Size

_LEVEL = re.compile(r"_(?:qp(\d+)|(\d+)kbps)(?=_|$)", re.IGNORECASE)
_SIZE = re.compile(r"_\d+x\d+(?=_|$)", re.IGNORECASE)


def clip_key(path: Path) -> str:
    """Equal for a source and everything made from it: the name less suffix, level and size."""
    return _SIZE.sub("", _LEVEL.sub("", path.stem))


def level_of(path: Path) -> int | None:
    """The QP, or the bit rate in kbit/s, that the name states."""
    found = _LEVEL.findall(path.stem)
    return int("".join(found[-1])) if found else None


def degraded_name(source: Path, size: Size, level_tag: str) -> str:
    return f"{_SIZE.sub(f'_{size}', _LEVEL.sub('', source.stem))}_{level_tag}.mp4"
