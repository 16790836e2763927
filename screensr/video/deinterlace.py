"""Making whole frames of interlaced ones, with FFmpeg's bwdif."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import av.filter

_LEAST_SIDE = 8


def deinterlaced(pictures: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """One picture for each, with the same times. From the first interlaced one on, each waits
    for the next."""
    for (width, height, _), run in itertools.groupby(
        pictures, lambda picture: (picture.width, picture.height, picture.format.name)
    ):
        for picture in run:
            if picture.interlaced_frame and min(width, height) >= _LEAST_SIDE:
                yield from _filtered(picture, run)  # noqa: B031
            else:
                yield picture


def _filtered(first: av.VideoFrame, rest: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(None, first.width, first.height, first.format, None, Fraction(1, 30))
    bwdif = graph.add("bwdif", mode="send_frame", deint="interlaced")
    graph.link_nodes(source, bwdif, graph.add("buffersink")).configure()
    times: deque[tuple[int | None, int | None, int]] = deque()
    for number, picture in enumerate(itertools.chain([first], rest, [None])):
        if picture is not None:
            times.append((picture.pts, picture.dts, picture.duration))
            picture.pts = number
        graph.vpush(picture)
        while times:
            try:
                whole = graph.vpull()
            except BlockingIOError, EOFError:
                break
            whole.pts, whole.dts, whole.duration = times.popleft()
            yield whole
