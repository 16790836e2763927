"""What `--model` means, decided once."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, as_user_error
from screensr.inference.backend import Backend
from screensr.inference.catalog import (
    BLIND,
    CHAIN,
    FILE_SUFFIXES,
    KERNELS,
    SHIPPED,
    WHOLE_SCALE_MODELS,
    model_file,
    network_of,
    shipped_onnx,
)
from screensr.inference.custom import IMPORT_PATH, CustomSession, import_model
from screensr.inference.session import InterpolationSession, NetworkSession, Session, Settings
from screensr.networks.card import Card
from screensr.networks.weights import shipped_checkpoint
from screensr.video.convert import Kernel

type ModelLike = str | os.PathLike[str] | Callable[..., object] | ModelSpec


@dataclass(frozen=True)
class ModelSpec:
    """A model that is known to exist, but is not loaded. `resolve` makes one."""

    name: str

    is_interpolation = False
    is_custom = False

    @property
    def corrects_text(self) -> bool:
        return False

    @property
    def warm_up(self) -> int | None:
        """How many frames a session must be given before one whose result is wanted. None is
        all of them, from the start of the stream."""
        return 0

    def frames_needed(self, numbers: Iterable[int]) -> list[int]:
        """The frames to push, in order. With a warm-up of 2, [5, 9] gives [3, 4, 5, 7, 8, 9]."""
        if self.warm_up is None:
            return list(range(max(numbers, default=-1) + 1))
        return sorted({n for last in numbers for n in range(max(0, last - self.warm_up), last + 1)})

    def digest(self) -> str:
        """Changes when the weights do."""
        return self.name

    def card(self, factor: float) -> Card | None:
        """Of the network that enlarges by `factor`, if the model has one."""
        return None

    def load(self, device: Device = "auto") -> Backend:
        raise ScreensrError(f"{self.name}: has no weights that screensr can load")

    def session(self, settings: Settings) -> Session:
        """For one stream."""
        raise NotImplementedError


@dataclass(frozen=True)
class InterpolationSpec(ModelSpec):
    kernel: Kernel

    is_interpolation = True

    def session(self, settings: Settings) -> Session:
        return InterpolationSession(self.kernel, settings)


@dataclass(frozen=True)
class NetworkSpec(ModelSpec):
    onnx: tuple[Path, ...]
    """What a CPU runs. Without any, it runs the checkpoint."""
    checkpoint: Path | None
    blind: NetworkSpec | None = None
    """What takes over at small factors."""

    @property
    def corrects_text(self) -> bool:
        return self.name == CHAIN and bool(self.onnx and self.checkpoint)

    @cached_property
    def warm_up(self) -> int:
        return 0 if self.onnx else self.card(1).frames - 1

    def digest(self) -> str:
        path = self.checkpoint or self.onnx[0]
        with as_user_error(path), path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        if self.blind:
            digest.update(self.blind.digest().encode())
        return digest.hexdigest()

    def card(self, factor: float) -> Card:
        return self.load("cpu").engine_for(factor).card

    def load(self, device: Device = "auto") -> Backend:
        blind = self.blind.load(device) if self.blind else None
        return Backend(self.onnx, self.checkpoint, device, blind)

    def session(self, settings: Settings) -> Session:
        return NetworkSession(self.load(settings.device), settings)


@dataclass(frozen=True)
class CustomSpec(ModelSpec):
    """A user's own. Nothing is known of its memory, so it gets every frame."""

    source: str | Callable[..., object]
    """An import path, or the object itself."""
    folder: str
    """Where the module is looked for first, in a worker process too."""

    is_custom = True

    @property
    def warm_up(self) -> None:
        return None

    def digest(self) -> str:
        return self.source if isinstance(self.source, str) else self.name

    def session(self, settings: Settings) -> Session:
        source = self.source
        found = import_model(source, self.folder) if isinstance(source, str) else source
        return CustomSession(self.digest(), found, settings)


def resolve(model: ModelLike) -> ModelSpec:
    """From a name that `screensr models` lists, a model's file, or a user's own model.

    That is a `torch.nn.Module`, a class or function that makes one or makes a function of RGB
    frames, or "package.module:name" for any of these, which is imported.

    >>> resolve("fast").warm_up
    0
    """
    if isinstance(model, ModelSpec):
        return model
    if not isinstance(model, str | os.PathLike):
        if not callable(model):
            raise ScreensrError(
                f"`model`: give a name, a file, a class, a function or a torch.nn.Module, "
                f"not {type(model).__name__}"
            )
        return CustomSpec(getattr(model, "__name__", type(model).__name__), model, "")
    name = os.fspath(model)
    if name is model and IMPORT_PATH.fullmatch(name) and not name.endswith(FILE_SUFFIXES):
        import_model(name, os.getcwd())
        return CustomSpec(name.partition(":")[2], name, os.getcwd())
    if name in KERNELS:
        return InterpolationSpec(name, KERNELS[name])
    if network_of(name) in SHIPPED:
        return _shipped(name)
    path = model_file(name).absolute()
    if path.suffix == ".onnx":
        return NetworkSpec(path.stem, (path,), None)
    return NetworkSpec(path.stem, (), path)


def _shipped(name: str) -> NetworkSpec:
    network = network_of(name)
    blind = _shipped(BLIND) if network in WHOLE_SCALE_MODELS else None
    return NetworkSpec(name, shipped_onnx(network), shipped_checkpoint(network), blind)
