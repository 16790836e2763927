"""Running a checkpoint through PyTorch: by tiles on the CPU, or whole frames on a device."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from screensr.frame import Box, Frame, Pixels, Size
from screensr.models.network import Network
from screensr.runtime.canvas import Pending, Planes
from screensr.runtime.changes import CELL, ChangeTracker
from screensr.video.convert import crop

_LARGEST_BAND = 2_200_000
"""Input pixels computed at once, which bounds the device's memory."""
_WARM_UP_RUNS = 3


class TorchEngine:
    """Half precision on a GPU, single on the CPU."""

    def __init__(self, network: Network, scale: int, device: str = "cpu") -> None:
        self.card = network.card(scale)
        self.device = torch.device(device)
        self._dtype = torch.float16 if self.device.type == "cuda" else torch.float32
        self._folded = network.fold(scale).requires_grad_(False)
        self._folded.to(self.device, self._dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def enlarge(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """uint8 (H, W, 3) to uint8 luma (1, sH, sW) and chroma (2, sH/2, sW/2)."""
        small = pixels[None].permute(0, 3, 1, 2).to(self._dtype) / 255
        luma, chroma = ((out[0] * 255).round().clamp(0, 255).byte() for out in self._folded(small))
        return luma, chroma

    def run(self, tile: Pixels) -> tuple[Pixels, Pixels, Pixels]:
        luma, chroma = self.enlarge(torch.from_numpy(tile).to(self.device))
        return luma[0].cpu().numpy(), chroma[0].cpu().numpy(), chroma[1].cpu().numpy()


class DeviceCanvas:
    """Keeps the planes on the device. Every changed frame is the same fixed-size work, which a
    GPU replays as one CUDA graph; unchanged cells keep their pixels, as on the CPU."""

    def __init__(self, engine: TorchEngine, size: Size) -> None:
        self.size, self._engine = size, engine
        self._tracker = ChangeTracker(size)
        grid, side = self._tracker.grid, CELL * engine.card.scale

        def buffer(*shape: int) -> Tensor:
            return torch.zeros(shape, dtype=torch.uint8, device=engine.device)

        self._pixels = buffer(*grid.times(CELL)[::-1], 3)
        self._masks = buffer(2, *grid[::-1]).bool()
        self._planes = buffer(1, *grid.times(side)[::-1]), buffer(2, *grid.times(side // 2)[::-1])
        self._shown: Planes = ()
        is_cuda = engine.device.type == "cuda"
        self._replay = _captured(self._repaint) if is_cuda else self._repaint

    def _repaint(self) -> None:
        grid, context = self._tracker.grid, self._engine.card.context
        rows = max(1, _LARGEST_BAND // (grid.width * CELL**2))
        for top in range(0, grid.height, rows):
            band = Box(0, top, grid.width, min(top + rows, grid.height))
            inner = band.scaled(CELL)
            outer = inner.grown(context) & Box.at(0, 0, grid.times(CELL))
            computed = self._engine.enlarge(self._pixels[outer.slices])
            sources = self._pixels[inner.slices].permute(2, 0, 1).split([1, 2])
            for target, large, small in zip(self._planes, computed, sources, strict=True):
                side = target.shape[1] // grid.height
                place = target[:, *band.scaled(side).slices]
                detailed, flat = _stretched(self._masks[:, *band.slices], place)
                large = large[:, *inner.moved(0, -outer.top).scaled(side / CELL).slices]
                plain = torch.where(flat > 0, _stretched(small, place), place)
                place.copy_(torch.where(detailed > 0, large, plain))

    def submit(self, frame: Frame) -> Pending:
        if change := self._tracker.update(frame):
            self._pixels.copy_(torch.from_numpy(change.pixels))
            self._masks.copy_(torch.from_numpy(np.stack([change.detailed, change.flat])))
            self._replay()
            planes = [p for tensor in self._planes for p in tensor.to("cpu", copy=True).numpy()]
            large = Box.at(0, 0, self.size.times(self._engine.card.scale))
            self._shown = crop(frame.with_planes(planes), large).planes
        result = frame.with_planes(self._shown)
        return lambda: result


def _stretched(planes: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(planes[None].float(), like.shape[1:], mode="nearest-exact")[0].byte()


def _captured(work: Callable[[], None]) -> Callable[[], None]:
    """Record the kernels that `work` launches, so that one call replays them all."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_RUNS):
            work()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        work()
    return graph.replay
