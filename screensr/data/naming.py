"""The challenge's file names, and which source an output belongs to."""

import re
from pathlib import Path

from screensr.frame import Size

_QP = re.compile(r"_qp(\d+)(?=_|$)", re.IGNORECASE)
_SIZE = re.compile(r"_\d+x\d+(?=_|$)", re.IGNORECASE)


def clip_key(path: Path) -> str:
    """Equal for a source and everything made from it: the name less suffix, QP and size."""
    return _SIZE.sub("", _QP.sub("", path.stem))


def qp_of(path: Path) -> int | None:
    found = _QP.findall(path.stem)
    return int(found[-1]) if found else None


def degraded_name(source: Path, size: Size, qp: int) -> str:
    return f"{_SIZE.sub(f'_{size}', _QP.sub('', source.stem))}_qp{qp}.mp4"
