"""Running a checkpoint through PyTorch."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from screensr.core.errors import ScreensrError
from screensr.core.frame import Pixels
from screensr.core.machine import GPU_LOCK
from screensr.inference.engine import Planes
from screensr.inference.softening import softened
from screensr.networks.export.float32 import OnPixels
from screensr.networks.network import Network

_WARM_UP_RUNS = 3


class TorchEngine:
    """Half precision on a GPU, single on the CPU."""

    def __init__(self, network: Network, scale: int, device: str = "cpu") -> None:
        self.card, self._network, self._device = network.card(scale), network, torch.device(device)
        self.on_gpu = self._device.type == "cuda"
        dtype = torch.float16 if self.on_gpu and network.half_precision else torch.float32
        self.module = OnPixels(network.fold(scale)).requires_grad_(False)
        self._gain = network.fold_gain() if scale == 1 else None
        with self._on_device():
            self.module.to(self._device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
            if self._gain is not None:
                self._gain.requires_grad_(False).to(self._device)
        self.has_gain = self._gain is not None
        self._graph: _Graph | None = None
        self._last_shape: torch.Size | None = None

    @property
    def has_doubt(self) -> bool:
        return self._doubt is not None

    def run(self, tile: Pixels) -> Planes:
        small = torch.from_numpy(tile)[None]
        with self._on_device():
            luma, chroma = self._forward(small)
            y, u, v = luma[0, 0].cpu().numpy(), *chroma[0].cpu().numpy()
        if self.card.scale == 1 and self.has_doubt:
            y = softened(tile, y, self.doubt(tile))
        return y, u, v

    def doubt(self, tile: Pixels) -> Pixels:
        assert self._doubt is not None
        with self._on_device():
            small = torch.from_numpy(tile).to(self._device).permute(2, 0, 1)[None] / 255
            doubt: Tensor = self._doubt(small)
            return (doubt[0, 0] * 255).round().byte().cpu().numpy()

    def gain(self, luma: Pixels) -> NDArray[np.float32]:
        assert self._gain is not None
        with self._on_device():
            gain: Tensor = self._gain(torch.from_numpy(luma)[None, None].to(self._device))
            return gain[0, 0].cpu().numpy()

    @cached_property
    def _doubt(self) -> nn.Module | None:
        folded = self._network.fold_doubt()
        with self._on_device():
            return None if folded is None else folded.requires_grad_(False).to(self._device)

    @contextmanager
    def _on_device(self) -> Iterator[None]:
        """A pool's thread starts on GPU 0, whichever one the network is on."""
        if not self.on_gpu:
            yield
            return
        try:
            with GPU_LOCK, torch.cuda.device(self._device):
                yield
        except RuntimeError as error:
            self._graph = None
            cause = str(error).partition("\n")[0].partition(". ")[0]
            raise ScreensrError(f"the GPU failed: {cause}") from error

    def _forward(self, small: Tensor) -> tuple[Tensor, Tensor]:
        repeats, self._last_shape = small.shape == self._last_shape, small.shape
        # Outside networks may copy from the host as they run, which a graph cannot record.
        if not (self.on_gpu and self.card.is_local and repeats):
            return self.module.forward(small.to(self._device))
        if self._graph is None or self._graph.shape != small.shape:
            self._graph = _Graph(self.module, small.to(self._device))
        return self._graph(small)


class _Graph:
    """The kernels that a module launches for one shape, recorded so that one call replays them."""

    def __init__(self, module: Callable[[Tensor], tuple[Tensor, Tensor]], example: Tensor) -> None:
        self.shape, self._input, self._graph = example.shape, example, torch.cuda.CUDAGraph()
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(_WARM_UP_RUNS):
                module(example)
        torch.cuda.current_stream().wait_stream(stream)
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._outputs = module(example)

    def __call__(self, small: Tensor) -> tuple[Tensor, Tensor]:
        self._input.copy_(small)
        self._graph.replay()
        return self._outputs


def on_rgb(module: nn.Module, device: str, shared: bool) -> Callable[[Pixels], Pixels]:
    """A module of (N, 3, H, W) RGB from 0 to 1, as a function of uint8 (H, W, 3) frames.

    A `shared` module is copied, so that its owner and other streams keep their state and device.
    """
    module = (copy.deepcopy(module) if shared else module).to(device).eval()
    dtype = next((p.dtype for p in module.parameters() if p.is_floating_point()), torch.float32)

    @torch.no_grad()
    def enlarge(rgb: Pixels) -> Pixels:
        large = module(torch.from_numpy(rgb).to(device).permute(2, 0, 1)[None].to(dtype) / 255)
        if not isinstance(large, Tensor) or large.ndim != 4 or large.shape[:2] != (1, 3):
            raise ValueError("must return a tensor of shape (N, 3, height, width)")
        return (large[0].float() * 255).round().clamp(0, 255).byte().permute(1, 2, 0).cpu().numpy()

    return enlarge
