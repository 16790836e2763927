"""The shipped models, and the names of a model's files."""

import re
from pathlib import Path

from screensr.core.errors import ScreensrError
from screensr.networks.architectures import ARCHITECTURES, HELPERS
from screensr.networks.weights import WEIGHTS, shipped_checkpoint
from screensr.video.convert import Kernel

CHAIN = "collabora"
"""Stands for `best` with text correction, the ICME 2025 winner's method."""
BLIND = "everyday"
WHOLE_SCALE_MODELS = ("fast", "best")
"""These are for screens that arrive at half of their size or less. `BLIND` takes the rest."""
KERNELS: dict[str, Kernel] = {"lanczos": "lanczos", "bicubic": "bicubic", "bilinear": "bilinear"}
FILE_SUFFIXES = (".onnx", ".safetensors", ".pth", ".pt", ".ckpt")
_DESCRIPTIONS = {
    "fast": "ITSRN-style network for screen content, in real time on a CPU",
    "best": "The same, wider and deeper: slower, and more legible",
    BLIND: "For any size, stretched or not. `fast` and `best` use it below ×2",
    "camera": "For camera and 360° video",
}


def onnx_name(stem: str, scale: int) -> str:
    return f"{stem}.onnx" if scale == 1 else f"{stem}-x{scale}.onnx"


def doubt_name(stem: str) -> str:
    return f"{stem}-doubt.onnx"


def gain_name(stem: str) -> str:
    return f"{stem}-gain.onnx"


def stem_of(onnx: Path) -> str:
    """What `onnx_name` made this file's name from."""
    return re.sub(r"-x\d$", "", onnx.stem)


def scale_of(onnx: Path) -> int:
    return int(onnx.stem.removeprefix(stem_of(onnx)).removeprefix("-x") or 1)


def shipped_onnx(name: str) -> tuple[Path, ...]:
    """A shipped model's files: one of scale 1 for every size, or else one for each scale."""
    blind = WEIGHTS / onnx_name(name, 1)
    return (blind,) if blind.is_file() else tuple(sorted(WEIGHTS.glob(f"{name}-x?.onnx")))


SHIPPED = {name: text for name, text in _DESCRIPTIONS.items() if shipped_onnx(name)}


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
    if path.suffix not in FILE_SUFFIXES:
        names = ", ".join([*SHIPPED, CHAIN, *KERNELS])
        raise ScreensrError(f"{name}: not a model; choose {names}, or a model's file")
    if not path.is_file():
        raise ScreensrError(f"{path}: no such model file")
    return path
