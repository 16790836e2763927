"""A trained network, loaded where it will run: ONNX Runtime on a CPU, or PyTorch."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, require_torch
from screensr.core.frame import Pixels
from screensr.core.machine import torch_device
from screensr.inference.catalog import scale_of
from screensr.inference.engine import Engine, OnnxEngine, Planes

_LEAST_WHOLE_FACTOR = 1.9
"""Below this, a blind network measures better than one for a whole scale."""

log = logging.getLogger(__name__)


class Backend:
    """`engine(scale)` loads the network at one of its `scales`, the first time it is asked.

    With `device` "auto", the CPU takes over from a GPU that lacks a package or runs out of memory.
    """

    scales: tuple[int, ...]
    engine: Callable[[int], Engine]

    def __init__(
        self,
        onnx: Sequence[Path],
        checkpoint: Path | None,
        device: Device,
        blind: Backend | None = None,
    ) -> None:
        self._blind = blind
        if device == "cuda" and checkpoint is None:
            raise ScreensrError(f"{onnx[0]}: runs on the CPU only; for CUDA give the .safetensors")
        self.device = torch_device("cpu" if device == "auto" and not checkpoint else device)
        if checkpoint and (self.device != "cpu" or not onnx):
            try:
                self._load_checkpoint(checkpoint)
            except (ScreensrError, ImportError) as error:
                if device != "auto" or not onnx:
                    raise
                log.warning(f"Using the CPU; for the GPU, {error}")
                self.device = "cpu"
                self._load_onnx(onnx)
        else:
            self._load_onnx(onnx)
        if device == "auto" and self.device != "cpu":
            gpu, cpu = self.engine, cache(lambda: Backend(onnx, checkpoint, "cpu"))
            self.engine = cache(lambda n: _Fallback(partial(gpu, n), lambda: cpu().engine(n)))
        if len(self.scales) == 1:  # Not in the first frame, which may have a budget.
            self.engine(self.scales[0])

    @property
    def is_for_text(self) -> bool:
        """Whether what is known of screens may be used to compute less."""
        return self._blind is not None or self.scales == (1,)

    def engine_for(self, factor: float) -> Engine:
        """At the least scale that reaches `factor`, or else at the greatest."""
        if self._blind and factor < _LEAST_WHOLE_FACTOR:
            return self._blind.engine(1)
        enough = (scale for scale in self.scales if scale >= factor - 0.02)
        return self.engine(min(enough, default=max(self.scales)))

    def _load_checkpoint(self, path: Path) -> None:
        require_torch()
        from screensr.inference.torch_engine import TorchEngine
        from screensr.networks.checkpoint import load_network

        network = load_network(path)
        self.scales = network.scales
        self.engine = cache(partial(TorchEngine, network, device=self.device))

    def _load_onnx(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1:
            engine = OnnxEngine(paths[0])
            self.scales, self.engine = (engine.card.scale,), lambda scale: engine
        else:
            files = {scale_of(path): path for path in paths}
            self.scales, self.engine = tuple(files), cache(lambda scale: OnnxEngine(files[scale]))


class _Fallback:
    """A GPU's engine until it fails, and the CPU's from then on."""

    def __init__(self, gpu: Callable[[], Engine], cpu: Callable[[], Engine]) -> None:
        self._cpu = cpu
        try:
            self._engine = gpu()
        except ScreensrError as error:
            self._give_up(error)
        self.card = self._engine.card

    @property
    def on_gpu(self) -> bool:
        return self._engine.on_gpu

    @property
    def has_doubt(self) -> bool:
        return self._engine.has_doubt

    @property
    def has_gain(self) -> bool:
        return self._engine.has_gain

    def run(self, tile: Pixels) -> Planes:
        return self._try(lambda engine: engine.run(tile))

    def doubt(self, tile: Pixels) -> Pixels:
        return self._engine.doubt(tile)

    def gain(self, luma: Pixels) -> NDArray[np.float32]:
        return self._try(lambda engine: engine.gain(luma))

    def _try[Result](self, call: Callable[[Engine], Result]) -> Result:
        engine = self._engine
        try:
            return call(engine)
        except ScreensrError as error:
            if not engine.on_gpu:
                raise
            self._give_up(error)
        return call(self._engine)

    def _give_up(self, error: ScreensrError) -> None:
        log.warning(f"Going on with the CPU, since {error}")
        self._engine = self._cpu()
