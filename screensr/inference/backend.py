"""A trained network, loaded where it will run: ONNX Runtime on a CPU, or PyTorch."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, require_torch
from screensr.core.machine import torch_device
from screensr.inference.catalog import scale_of
from screensr.inference.engine import Engine, OnnxEngine


class Backend:
    """`engine(scale)` loads the network at one of its `scales`, the first time it is asked."""

    def __init__(self, onnx: Sequence[Path], checkpoint: Path | None, device: Device) -> None:
        if device == "cuda" and checkpoint is None:
            raise ScreensrError(f"{onnx[0]}: runs on the CPU only; for CUDA give the .safetensors")
        self.device = torch_device("cpu" if device == "auto" and not checkpoint else device)
        self.engine: Callable[[int], Engine]
        if checkpoint and (self.device != "cpu" or not onnx):
            require_torch()
            from screensr.inference.torch_engine import TorchEngine
            from screensr.networks.checkpoint import load_network

            network = load_network(checkpoint)
            self.scales = network.scales
            self.engine = cache(partial(TorchEngine, network, device=self.device))
        elif len(onnx) == 1:
            engine = OnnxEngine(onnx[0])
            self.scales, self.engine = (engine.card.scale,), lambda scale: engine
        else:
            files = {scale_of(path): path for path in onnx}
            self.scales, self.engine = tuple(files), cache(lambda scale: OnnxEngine(files[scale]))

    def engine_for(self, factor: float) -> Engine:
        """At the least scale that reaches `factor`, or else at the greatest."""
        enough = (scale for scale in self.scales if scale >= factor - 0.02)
        return self.engine(min(enough, default=max(self.scales)))
