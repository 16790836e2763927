"""The report's figures, as SVG."""

import io
import itertools
import warnings
from typing import TYPE_CHECKING

import cv2
import numpy as np

from screensr.benchmark.results import Results
from screensr.benchmark.study import FULL_SIZE
from screensr.benchmark.tables import label
from screensr.video.images import data_url

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKERS = "osD^v<>Pp"


def _axes(across: str, up: str) -> tuple[Figure, Axes]:
    from matplotlib.figure import Figure  # It takes half a second, and many reports have no plot.

    figure = Figure((4.4, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.grid(alpha=0.3)
    return figure, axes


def _url(figure: Figure) -> str:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # About characters that its font lacks.
        figure.savefig(file, format="svg", metadata={"Date": None})
    return data_url("image/svg+xml", file.getvalue())


def rate_distortion_plots(results: Results) -> dict[str, str]:
    """Without H.265 at full size, which would squeeze the methods into a corner."""
    methods = {name: m for name, m in results.methods.items() if m.kbps and name != FULL_SIZE}
    if results.unit == "route" or all(len(method.kbps) < 2 for method in methods.values()):
        return {}
    plots = {}
    for key in dict.fromkeys(key for method in methods.values() for key in method.measures):
        figure, axes = _axes("Bit rate (kbit/s)", label(key))
        for method, marker in zip(methods.values(), itertools.cycle(_MARKERS)):
            axes.plot(*zip(*method.curve(key), strict=True), marker=marker)
        axes.locator_params("x", nbins=6)
        for text in axes.legend(axes.lines, list(methods), fontsize="small").get_texts():
            text.set_parse_math(False)
        plots[f"{label(key)} against bit rate"] = _url(figure)
    return plots


def content_plots(results: Results) -> dict[str, str]:
    """How the clips spread, so none for one clip."""
    if len(results.content) < 2:
        return {}
    plots = {}
    for across, up in (("SI", "TI"), ("BR", "CF"), ("E", "h")):
        figure, axes = _axes(across, up)
        points = np.array([(clip[across], clip[up]) for clip in results.content.values()])
        axes.scatter(points[:, 0], points[:, 1])
        axes.fill(*cv2.convexHull(points.astype(np.float32)).reshape(-1, 2).T, alpha=0.15)
        plots[f"{up} against {across}"] = _url(figure)
    return plots
