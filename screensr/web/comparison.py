"""The page that shows two videos or pictures under a slider and a magnifier."""

import logging
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from screensr.core.files import log_path, write_text
from screensr.core.frame import Frame
from screensr.core.machine import cores
from screensr.correction.log import Change, load_log
from screensr.inference.catalog import SHIPPED
from screensr.inference.doubt import open_doubt
from screensr.video.convert import resize, to_rgb
from screensr.video.images import picture_url
from screensr.video.indexed import IndexedVideo
from screensr.web.doubt import doubt_tint
from screensr.web.pairing import Pairing, look_alike

_FRAMES = 4
_SCRIPTS = ["shared/dom", "shared/boxes", "shared/viewer", "shared/split-viewer", "compare/main"]

log = logging.getLogger(__name__)


def write_comparison(
    first: Path, second: Path, page: Path, frames: Sequence[int] = (), model: str | None = None
) -> None:
    """Write one HTML file that needs nothing else.

    Args:
        frames: Frame numbers in `first`. By default four, spread over what both videos hold.
        model: Whose doubt is shown. By default the shipped model that made one of the two, if any.
    """
    with IndexedVideo(first) as one, IndexedVideo(second) as two:
        pairing = Pairing(one, two)
        shared = pairing.numbers
        spread = {shared[len(shared) * (2 * n + 1) // (2 * _FRAMES)] for n in range(_FRAMES)}
        pairs = [(number, pairing.frames(number)) for number in frames or sorted(spread)]
        zero = one.index.time(0)
    size, provenances = max(pairing.sizes), pairing.provenances
    is_first_larger = pairing.sizes[0] > pairing.sizes[1]
    source, result = (1, 0) if is_first_larger else (0, 1)
    # A file may name any model, but only the command line may have one imported.
    if not model and (made := provenances[result]) and not provenances[source]:
        model = made.model if made.model in SHIPPED else None
    doubt = open_doubt(model) if model else None
    mended = [_mended_words(video) for video in (first, second)]

    def view(number: int, pair: tuple[Frame, Frame]) -> dict[str, object]:
        return {
            "label": f"{number} ({float(pair[0].time - zero):.1f} s)",
            "marks": [
                {"box": box.stretched(frame.size, size), "text": f"{c.before} → {c.after}"}
                for frame, changes in zip(pair, mended, strict=True)
                for c in changes
                if (box := c.box_at(float(frame.time + frame.duration / 2)))
            ],
            "pictures": [picture_url(to_rgb(resize(f, size, subsample=False))) for f in pair],
            "doubt": doubt and picture_url(doubt_tint(doubt, pair[source], size)),
        }

    with ThreadPoolExecutor(cores()) as threads:
        views = list(threads.map(lambda numbered: view(*numbered), pairs))
    names = [str(p) if first.name == second.name else p.name for p in (first, second)]
    warning = ""
    if unlike := [str(number) for number, pair in pairs if not look_alike(*pair)]:
        warning = f"does not seem to show the same moment and area at frame {', '.join(unlike)}"
        log.warning(f"{second}: {warning}")
    _write_page(
        page,
        names=names,
        frames=views,
        warning=warning,
        enlarged=names[source] if pairing.sizes[source] != size else None,
        doubter=Path(model).stem if model and doubt else None,
        doubt_side="before" if is_first_larger else "after",
        has_marks=any(mended),
    )


def _mended_words(video: Path) -> list[Change]:
    """Its log also lists the words that were redrawn as they were read."""
    changes = load_log(path).changes if (path := log_path(video)).is_file() else []
    return [change for change in changes if change.before != change.after]


def _write_page(path: Path, **values: object) -> None:
    """With the viewer's modules joined into one script, since a local file cannot import."""
    loader = PackageLoader("screensr.web", "static")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    script = "".join(loader.get_source(pages, f"{name}.js")[0] for name in _SCRIPTS)
    script = re.sub(r"^import [^;]+;\n", "", script, flags=re.MULTILINE)
    write_text(path, pages.get_template("compare/page.html").render(values, script=script))
