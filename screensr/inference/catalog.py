"""The models that `--model` can name, and how each is run."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, require_torch
from screensr.core.frame import Size
from screensr.core.machine import has_cuda
from screensr.inference.canvas import Canvas, TiledCanvas
from screensr.inference.engine import Engine, OnnxEngine
from screensr.networks.architectures import ARCHITECTURES, HELPERS
from screensr.networks.card import Card
from screensr.networks.weights import WEIGHTS, shipped_checkpoint
from screensr.video.convert import Kernel

if TYPE_CHECKING:
    from screensr.networks.network import Network

SHIPPED = {
    "fast": "ITSRN-style network for screen content, in real time on a CPU",
    "best": "The same, wider and deeper: slower, and more legible",
}
CHAIN = "collabora"
"""Stands for `best` with text correction, the ICME 2025 winner's method."""
KERNELS: dict[str, Kernel] = {"lanczos": "lanczos", "bicubic": "bicubic", "bilinear": "bilinear"}
_SHIPPED_SCALES = (2, 3, 4)


def onnx_name(stem: str, scale: int) -> str:
    return f"{stem}-x{scale}.onnx"


def doubt_name(stem: str) -> str:
    return f"{stem}-doubt.onnx"


def network_of(model: str) -> str:
    return "best" if model == CHAIN else model


def model_file(name: str) -> Path:
    """The checkpoint of a shipped model, or the file that `name` is."""
    if name in ARCHITECTURES:
        raise ScreensrError(
            f"{name}: has no trained weights; run `screensr train {name}` and give its checkpoint"
        )
    if name in KERNELS:
        raise ScreensrError(f"{name}: is plain interpolation, which has no weights")
    name = network_of(name)
    path = shipped_checkpoint(name) if name in (*SHIPPED, *HELPERS) else Path(name)
    if path.suffix not in (".onnx", ".safetensors", ".pth", ".pt", ".ckpt"):
        names = ", ".join([*SHIPPED, CHAIN, *KERNELS])
        raise ScreensrError(f"{name}: not a model; choose {names}, or a model's file")
    if not path.is_file():
        raise ScreensrError(f"{path}: no such model file")
    return path


class Model:
    """A trained network, by name or file, at each of the scales that it has."""

    def __init__(self, name: str, device: Device = "auto") -> None:
        self._name = name = network_of(name)
        path = model_file(name)
        self._engines: dict[int, Engine] = {}
        self._network: Network | None = None
        if device not in ("auto", "cpu", "cuda"):
            raise ScreensrError(f"device {device}: choose auto, cpu or cuda")
        if device == "cuda":
            require_torch()
            if not has_cuda():
                raise ScreensrError("--device cuda: PyTorch finds no CUDA device")
            if path.suffix == ".onnx":
                raise ScreensrError(f"{path}: runs on the CPU only; for CUDA give the .safetensors")
        self.on_cuda = device != "cpu" and path.suffix != ".onnx" and has_cuda()
        self.scales: tuple[int, ...] = _SHIPPED_SCALES
        if path.suffix == ".onnx":
            engine = OnnxEngine(path)
            self._engines, self.scales = {engine.card.scale: engine}, (engine.card.scale,)
        elif self.on_cuda or name not in SHIPPED:
            require_torch()
            from screensr.networks.checkpoint import load_network

            self._network = load_network(path)
            self.scales = self._network.scales

    def scale_for(self, factor: float) -> int:
        """The least scale that reaches `factor`, or else the greatest."""
        return min((s for s in self.scales if s >= factor - 0.02), default=max(self.scales))

    def card(self, scale: int) -> Card:
        return self.engine(scale).card

    def engine(self, scale: int) -> Engine:
        if scale not in self._engines:
            if self._network is None:
                self._engines[scale] = OnnxEngine(WEIGHTS / onnx_name(self._name, scale))
            else:
                from screensr.inference.torch_backend import TorchEngine

                device = "cuda" if self.on_cuda else "cpu"
                self._engines[scale] = TorchEngine(self._network, scale, device)
        return self._engines[scale]

    def canvas(
        self, size: Size, scale: int, threads: ThreadPoolExecutor, budget: float | None
    ) -> Canvas:
        engine = self.engine(scale)
        if engine.card.is_local and not self.on_cuda:
            return TiledCanvas(engine, size, threads, budget)
        from screensr.inference.torch_backend import DeviceCanvas, TorchEngine

        assert isinstance(engine, TorchEngine)
        return DeviceCanvas(engine, size)


class Listing(NamedTuple):
    name: str
    parameters: int
    trained: bool
    """Whether it is ready to use."""
    description: str


def list_models() -> list[Listing]:
    ready = SHIPPED | {CHAIN: "`best` with --correct-text"}
    return [
        *(
            Listing(name, Model(name, "cpu").card(3).parameters, True, d)
            for name, d in ready.items()
        ),
        *(Listing(name, 0, True, "Plain interpolation") for name in KERNELS),
        *(Listing(name, a.parameters, False, a.description) for name, a in ARCHITECTURES.items()),
    ]
