"""A model at work on one stream, with whatever it remembers of earlier frames."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple, Protocol

from screensr.core.choices import Device
from screensr.core.frame import Frame, Size
from screensr.inference.backend import Backend
from screensr.inference.budget import Budget
from screensr.inference.canvas import Pending, TiledCanvas, WholeCanvas
from screensr.inference.planes import Layout, copied
from screensr.video.convert import Kernel, resize


class Settings(NamedTuple):
    device: Device
    threads: ThreadPoolExecutor
    budget: Budget | None


class Session(Protocol):
    def submit(self, frame: Frame, size: Size, subsample: bool) -> Pending:
        """Start on the next frame. The result has the model's nearest size to `size`, and is
        4:4:4 unless `subsample` allows 4:2:0."""

    def reset(self) -> None:
        """Forget the frames so far."""


class InterpolationSession:
    def __init__(self, kernel: Kernel, settings: Settings) -> None:
        self._kernel, self._threads = kernel, settings.threads

    def submit(self, frame: Frame, size: Size, subsample: bool) -> Pending:
        frame = replace(copied(frame), unchanged=False)
        return self._threads.submit(resize, frame, size, self._kernel, subsample).result

    def reset(self) -> None:
        pass


class NetworkSession:
    """Starts afresh when the size of the input or of the output changes."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, self._settings = backend, settings
        self._shape: tuple[Size, Size, bool] | None = None

    def submit(self, frame: Frame, size: Size, subsample: bool) -> Pending:
        if self._shape != (frame.size, size, subsample):
            factor = max(size.width / frame.size.width, size.height / frame.size.height)
            engine = self._backend.engine_for(factor)
            layout, (_, threads, budget) = Layout.of(engine.card, frame.size, size), self._settings
            self._canvas = (
                TiledCanvas(engine, layout, threads, budget, self._backend.is_for_text)
                if engine.card.is_local
                else WholeCanvas(engine, layout)
            )
            self._shape = frame.size, size, subsample
        return self._canvas.submit(frame, subsample)

    def reset(self) -> None:
        self._shape = None
