"""The page that shows two videos or pictures under a slider and a magnifier."""

from collections.abc import Sequence
from pathlib import Path

from screensr.errors import ScreensrError
from screensr.frame import Size
from screensr.report.pages import write_page
from screensr.video.clock import TICK
from screensr.video.convert import resize, to_rgb
from screensr.video.images import picture_url
from screensr.video.index import Footage

_FRAMES = 4
_SHAPE_TOLERANCE = 0.03


def write_comparison(first: Path, second: Path, page: Path, frames: Sequence[int] = ()) -> None:
    """`frames` are numbers in `first`. Videos of unequal length are matched by time."""
    with Footage(first) as before, Footage(second) as after:
        size = max(before.size, after.size)
        stretch = before.size.width * after.size.height / (before.size.height * after.size.width)
        if abs(stretch - 1) > _SHAPE_TOLERANCE:
            raise ScreensrError(
                f"{second}: is {after.size}, another shape than {first} at {before.size}"
            )
        numbers = frames or sorted(
            {len(before) * (2 * n + 1) // (2 * _FRAMES) for n in range(_FRAMES)}
        )
        shown = [_pair(before, after, number, size) for number in numbers]
    names = [str(p) if first.name == second.name else p.name for p in (first, second)]
    smaller = [name for name, f in zip(names, (before, after), strict=True) if f.size != size]
    note = f"{smaller[0]} is enlarged with Lanczos." if smaller else ""
    write_page(page, "compare.html", names=names, size=size, frames=shown, note=note)


def _pair(before: Footage, after: Footage, number: int, size: Size) -> dict[str, object]:
    frame, match = before.frame(number), number
    elapsed = frame.time - before.index.time(0)
    if len(before) != len(after):
        time = after.index.time(0) + elapsed
        if time > after.index.time(-1) + 1 / after.index.rate:
            raise ScreensrError(f"{after.path}: ends before frame {number} of {before.path}")
        match = after.index.count_before(time + TICK) - 1
    return {
        "label": f"{number} ({float(elapsed):.1f} s)",
        "pictures": [
            picture_url(to_rgb(resize(f, size, subsample=False)))
            for f in (frame, after.frame(match))
        ],
    }
