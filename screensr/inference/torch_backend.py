"""Running a checkpoint through PyTorch: by tiles on the CPU, or whole frames on a device."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.inference.canvas import Pending, Planes
from screensr.inference.changes import CELL, Change, ChangeTracker
from screensr.inference.tiles import surroundings
from screensr.networks.checkpoint import load_network
from screensr.networks.export.float32 import OnPixels
from screensr.networks.network import Network
from screensr.video.convert import crop

_LARGEST_BAND = {"cuda": 2_200_000, "cpu": 600_000}
"""Input pixels computed at once, which bounds the memory."""
_UNKNOWN_CONTEXT = 32
_WARM_UP_RUNS = 3


class TorchEngine:
    """Half precision on a GPU, single on the CPU."""

    def __init__(self, network: Network, scale: int, device: str = "cpu") -> None:
        self.card, self.device = network.card(scale), torch.device(device)
        dtype = torch.float16 if device == "cuda" and network.half_precision else torch.float32
        self.module = OnPixels(network.fold(scale)).requires_grad_(False)
        self.module.to(self.device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def run(self, tile: Pixels) -> tuple[Pixels, Pixels, Pixels]:
        luma, chroma = self.module(torch.from_numpy(tile)[None].to(self.device))
        return luma[0, 0].cpu().numpy(), chroma[0, 0].cpu().numpy(), chroma[0, 1].cpu().numpy()


def torch_doubt(checkpoint: Path) -> Callable[[Pixels], Pixels] | None:
    """What a doubt model's ONNX file computes, if the checkpoint has one."""
    if (folded := load_network(checkpoint).fold_doubt()) is None:
        return None
    folded.requires_grad_(False)

    def run(tiles: Pixels) -> Pixels:
        doubt: Tensor = folded(torch.from_numpy(tiles).permute(0, 3, 1, 2) / 255)
        return (doubt * 255).round().byte().numpy()

    return run


class DeviceCanvas:
    """Keeps the planes on the device, and computes the whole of each frame that has changed.

    That is the same work every time, which a GPU replays as one CUDA graph. Under a local network
    unchanged cells keep their pixels, as on the CPU. Under one that looks at the whole frame or
    at past frames, any change repaints everything, until it has left the network's memory.
    """

    def __init__(self, engine: TorchEngine, size: Size) -> None:
        self.size, self._engine, card = size, engine, engine.card
        self._tracker = ChangeTracker(size, exact=not card.is_local)
        grid, side = self._tracker.grid, CELL * card.scale

        def buffer(*shape: int) -> Tensor:
            return torch.zeros(shape, dtype=torch.uint8, device=engine.device)

        self._pixels = buffer(*grid.times(CELL)[::-1], 3 * card.frames)
        self._masks = buffer(2, *grid[::-1])
        self._planes = buffer(1, *grid.times(side)[::-1]), buffer(2, *grid.times(side / 2)[::-1])
        self._shown: Planes = ()
        self._unsettled = 0
        # Outside networks may copy from the host as they run, which a graph cannot record.
        captures = engine.device.type == "cuda" and card.is_local
        self._replay = _captured(self._repaint) if captures else self._repaint

    def _repaint(self) -> None:
        grid, context = self._tracker.grid, self._engine.card.context or _UNKNOWN_CONTEXT
        rows = max(1, _LARGEST_BAND[self._engine.device.type] // (grid.width * CELL**2))
        for top in range(0, grid.height, rows):
            band = Box(0, top, grid.width, min(top + rows, grid.height))
            inner, outer = surroundings(band, context, grid)
            computed = self._engine.module(self._pixels[None, *outer.slices])
            sources = self._pixels[*band.scaled(CELL).slices, -3:].permute(2, 0, 1).split([1, 2])
            for target, large, small in zip(self._planes, computed, sources, strict=True):
                side = target.shape[1] // grid.height
                place = target[:, *band.scaled(side).slices]
                large = large[0, :, *inner.scaled(side / CELL).slices]
                if self._engine.card.is_local:
                    detailed, flat = _stretched(self._masks[:, *band.slices], place) > 0
                    large = large.where(detailed, _stretched(small, place).where(flat, place))
                place.copy_(large)

    def _upload(self, change: Change | None) -> None:
        history = self._engine.card.frames
        current = self._pixels[..., -3:].clone()
        if change:
            current.copy_(torch.from_numpy(change.pixels))
            self._masks.copy_(torch.from_numpy(np.stack([change.detailed, change.flat])))
        before = self._pixels[..., 3:] if self._shown else current.repeat(1, 1, history - 1)
        self._pixels.copy_(torch.cat([before, current], 2))

    def submit(self, frame: Frame) -> Pending:
        if change := self._tracker.update(frame):
            self._unsettled = self._engine.card.frames
        if self._unsettled:
            self._unsettled -= 1
            self._upload(change)
            self._replay()
            planes = [p for tensor in self._planes for p in tensor.to("cpu", copy=True).numpy()]
            large = Box.at(0, 0, self.size.times(self._engine.card.scale))
            self._shown = crop(frame.with_planes(planes), large).planes
        result = frame.with_planes(self._shown)
        return lambda: result


def _stretched(planes: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(planes[None].float(), like.shape[1:], mode="nearest-exact")[
        0
    ].byte()


def _captured(work: Callable[[], None]) -> Callable[[], None]:
    """Record the kernels that `work` launches, so that one call replays them all."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_RUNS):
            work()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        work()
    return graph.replay
