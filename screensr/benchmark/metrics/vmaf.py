"""VMAF, by the libvmaf in PyAV with its built-in model."""

import gc
import json
import tempfile
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from statistics import fmean

import av
from av.filter import Graph
from av.filter.context import FilterContext

from screensr.benchmark.metrics.base import Metric, Repeats, Scoring
from screensr.core.errors import ScreensrError
from screensr.core.frame import Frame
from screensr.video.convert import resize, to_av

_SMALLEST_SIDE = 33
_MODEL = "version=vmaf_v0.6.1:adm.adm_skip_aim=true"
"""The default model, less a feature that libvmaf computes but the model does not use."""


class Vmaf:
    def __init__(self, scoring: Scoring) -> None:
        self._every, self._threads, self._repeats = scoring.every, scoring.threads, Repeats()
        self._weights: list[int] = []
        """How many frames each one that was pushed stands for."""
        self._folder = tempfile.TemporaryDirectory(prefix="screensr-")
        self._log = Path(self._folder.name, "vmaf.json")
        self._graph = Graph()
        self._inputs: list[FilterContext] = []

    def _connect(self, like: av.VideoFrame) -> None:
        if min(like.width, like.height) < _SMALLEST_SIDE:
            raise ScreensrError(f"a picture of {like.width}x{like.height} is too small for VMAF")
        options = {
            "model": _MODEL,
            "n_subsample": str(self._every),
            "n_threads": str(self._threads),
        }
        vmaf = self._graph.add("libvmaf", log_fmt="json", log_path=str(self._log), **options)
        self._inputs = [self._graph.add_buffer(like, time_base=Fraction(1)) for _ in range(2)]
        for pad, source in enumerate(self._inputs):
            source.link_to(vmaf, 0, pad)
        vmaf.link_to(self._graph.add("buffersink"))
        self._graph.configure()

    def add(self, reference: Frame, distorted: Frame) -> None:
        # VMAF also looks at the motion into a frame, so a first repeat may score differently.
        if self._every == 1 and self._repeats.count(reference, distorted) > 1:
            self._weights[-1] += 1
            return
        pictures = [to_av(resize(frame, frame.size)) for frame in (distorted, reference)]
        if not self._weights:
            self._connect(pictures[0])
        for source, picture in zip(self._inputs, pictures, strict=True):
            picture.pts, picture.time_base = len(self._weights), Fraction(1)
            source.push(picture)
        self._weights.append(1)
        self._drain()

    def _drain(self) -> None:
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                self._graph.pull()

    def result(self) -> float:
        for source in self._inputs:
            source.push(None)
        self._drain()
        del source
        self._free_graph()
        frames = json.loads(self._log.read_text())["frames"]
        return fmean([frame["metrics"]["vmaf"] for frame in frames], self._weights[:: self._every])

    def _free_graph(self) -> None:
        """The filter writes its log only when the graph is freed, and the graph is a cycle."""
        if self._inputs:
            self._inputs, self._graph = [], Graph()
            gc.collect()

    def close(self) -> None:
        self._free_graph()
        self._folder.cleanup()


VMAF = Metric(
    "VMAF",
    "Predicted viewing quality, from 0 to 100. Higher is better.",
    Vmaf,
    2,
    uses_neighbours=True,
)
