"""The names of degraded files, and which source an output belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from screensr.benchmark.levels import Level
from screensr.core.frame import Size

_LEVEL = re.compile(r"_(?:qp(\d+)|(\d+)kbps|route-([a-z0-9-]+))(?=_|$)", re.IGNORECASE)
_SIZE = re.compile(r"_\d+x\d+(?=_|$)", re.IGNORECASE)


def clip_key(path: Path) -> str:
    """Equal for a source and everything made from it: the name less suffix, level and size."""
    return _SIZE.sub("", _LEVEL.sub("", path.stem))


def level_of(path: Path) -> Level | None:
    """The QP, the bit rate in kbit/s, or the route that the name states."""
    if not (found := _LEVEL.findall(path.stem)):
        return None
    qp, rate, route = found[-1]
    return route.lower() or int(qp or rate)


def degraded_name(source: Path, size: Size, level_tag: str) -> str:
    return f"{_SIZE.sub(f'_{size}', _LEVEL.sub('', source.stem))}_{level_tag}.mp4"


def short_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    ends = [["/".join(path.parts[-n:]) for n in range(1, len(path.parts) + 1)] for path in paths]
    counts = Counter(end for own in ends for end in own)
    return [next((end for end in own if counts[end] == 1), own[-1]) for own in ends]
