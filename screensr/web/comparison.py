"""The page that shows two videos or pictures under a slider and a magnifier."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from screensr.benchmark.report.pages import write_page
from screensr.core.errors import ScreensrError
from screensr.core.frame import Frame, Pixels, Size
from screensr.core.machine import cores
from screensr.correction.log import Log, load_log, log_path
from screensr.inference.doubt import Doubt, open_doubt
from screensr.video.clock import TICK
from screensr.video.convert import resize, to_rgb
from screensr.video.images import picture_url
from screensr.video.indexed import IndexedVideo

_FRAMES = 4
_SHAPE_TOLERANCE = 0.03
_DOUBT_RAMP = (50, 150)
_DOUBT_COLOUR = (255, 40, 40, 130)


def write_comparison(
    first: Path, second: Path, page: Path, frames: Sequence[int] = (), model: str = "fast"
) -> None:
    """`frames` are numbers in `first`. Videos of unequal length are matched by time."""
    doubt = open_doubt(model)
    with IndexedVideo(first) as before, IndexedVideo(second) as after:
        size = max(before.size, after.size)
        stretch = before.size.width * after.size.height / (before.size.height * after.size.width)
        if abs(stretch - 1) > _SHAPE_TOLERANCE:
            raise ScreensrError(
                f"{second}: is {after.size}, another shape than {first} at {before.size}"
            )
        logs = [load_log(p) if (p := log_path(v)).is_file() else Log() for v in (first, second)]
        numbers = frames or sorted(
            {len(before) * (2 * n + 1) // (2 * _FRAMES) for n in range(_FRAMES)}
        )
        with ThreadPoolExecutor(cores()) as threads:
            pairs = (_pair(before, after, number) for number in numbers)
            shown = list(
                threads.map(lambda pair: _view(pair[0], pair[1], size, doubt, logs), pairs)
            )
    names = [str(p) if first.name == second.name else p.name for p in (first, second)]
    smaller = [name for name, f in zip(names, (before, after), strict=True) if f.size != size]
    write_page(
        page,
        "compare.html",
        names=names,
        size=size,
        frames=shown,
        note=f"{smaller[0]} is enlarged with Lanczos." if smaller else "",
        doubter=Path(model).stem if doubt and smaller else None,
        doubts_first=after.size != size,
        has_marks=any(log.changes for log in logs),
    )


def _pair(
    before: IndexedVideo, after: IndexedVideo, number: int
) -> tuple[str, tuple[Frame, Frame]]:
    frame, match = before.frame(number), number
    elapsed = frame.time - before.index.time(0)
    if len(before) != len(after):
        time = after.index.time(0) + elapsed
        if time > after.index.time(-1) + 1 / after.index.rate:
            raise ScreensrError(f"{after.path}: ends before frame {number} of {before.path}")
        match = after.index.count_before(time + TICK) - 1
    return f"{number} ({float(elapsed):.1f} s)", (frame, after.frame(match))


def _view(
    label: str, pair: tuple[Frame, Frame], size: Size, doubt: Doubt | None, logs: list[Log]
) -> dict[str, object]:
    small = min(pair, key=lambda frame: frame.size)
    return {
        "label": label,
        "pictures": [picture_url(to_rgb(resize(f, size, subsample=False))) for f in pair],
        "doubt": picture_url(_tint(doubt.map(small))) if doubt and small.size != size else None,
        "marks": [
            {"box": box.stretched(frame.size, size), "text": f"{change.before} → {change.after}"}
            for frame, log in zip(pair, logs, strict=True)
            for change in log.changes
            if (box := change.box_at(float(frame.time + frame.duration / 2)))
        ],
    }


def _tint(doubt: Pixels) -> Pixels:
    """RGBA, which is clear where the doubt is low."""
    tint = np.full((*doubt.shape, 4), _DOUBT_COLOUR, np.uint8)
    tint[..., 3] = np.interp(doubt, _DOUBT_RAMP, (0, _DOUBT_COLOUR[3]))
    return tint
