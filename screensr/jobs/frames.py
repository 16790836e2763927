"""Turning a source's frames into those of one output stream."""

import itertools
import queue
import threading
from collections.abc import Generator, Iterable, Iterator
from typing import TypeVar

from screensr.core.frame import Frame, Size
from screensr.jobs.options import Options
from screensr.video.convert import letterbox, pad, with_matrix
from screensr.video.spherical import Sphere

Item = TypeVar("Item")


def enlarge(
    frames: Iterable[Frame],
    like: Frame,
    size: Size,
    options: Options,
    sphere: Sphere | None,
    threads: int | None = None,
    live: bool = False,
    realtime: bool = False,
) -> Iterator[Frame]:
    """Frames of `size`, made even, in the colours of `like`, which is the source's first frame.

    Frames of another shape than `like` get bars. `live` never waits for a later frame.
    """
    upscaler = options.upscaler(size, sphere, threads, realtime)
    for small, run in itertools.groupby(frames, lambda frame: frame.size):
        factor = min(size.width / small.width, size.height / small.height)
        upscaler.resize(size if small == like.size else small.times(factor).even())
        matched = (with_matrix(frame, like.color) for frame in run)
        for large in map(upscaler.push, matched) if live else upscaler.map(matched):
            yield pad(large, size.even()) if large.size == size else letterbox(large, size.even())


def prefetch(items: Iterable[Item], depth: int) -> Generator[Item, None, None]:
    """Produce items on a thread, at most `depth` ahead. Closing the generator ends the thread."""
    ready: queue.Queue[tuple[Item] | BaseException | None] = queue.Queue(depth)
    stopped = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if stopped.is_set():
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (message := ready.get()) is not None:
            if isinstance(message, BaseException):
                raise message
            yield message[0]
    finally:
        stopped.set()
        while thread.is_alive():
            while not ready.empty():
                ready.get_nowait()
            thread.join(0.01)
