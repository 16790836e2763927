"""Weights as safetensors files that say what they are."""

import json
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.networks.architectures import ARCHITECTURES, HELPERS
from screensr.networks.card import FORMAT_VERSION, METADATA_KEY
from screensr.networks.checksum import BLANK_CHECKSUM, verify_checksum, with_checksum
from screensr.networks.network import Network
from screensr.networks.weights import shipped_checkpoint


@dataclass(frozen=True)
class Description:
    architecture: str
    options: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    """How the weights came about: steps, patches, minutes and the recipe."""

    def build(self) -> nn.Module:
        known = {name: entry[:2] for name, entry in ARCHITECTURES.items()} | HELPERS
        if self.architecture not in known:
            names = ", ".join(known)
            raise ValueError(f"unknown architecture {self.architecture!r}; choose from {names}")
        module, class_name = known[self.architecture]
        kind = getattr(import_module(f"screensr.networks.{module}"), class_name)
        network: nn.Module = kind(**self.options)
        return network


def save_checkpoint(path: Path, network: nn.Module, description: Description) -> None:
    metadata = {"version": FORMAT_VERSION, **asdict(description)}
    if isinstance(network, Network):
        metadata |= {"scales": network.scales, "context": network.context, "frames": network.frames}
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    with atomic(path) as draft:
        draft.write_bytes(
            with_checksum(save(tensors, {METADATA_KEY: json.dumps(metadata)} | BLANK_CHECKSUM))
        )


def load_checkpoint[Kind: nn.Module](path: Path, kind: type[Kind]) -> tuple[Kind, Description]:
    verify_checksum(path)
    faults = (SafetensorError, ValueError, TypeError, KeyError, RuntimeError)
    with as_user_error(path, *faults), safe_open(path, "pt") as file:
        if METADATA_KEY not in (file.metadata() or {}):
            raise ScreensrError(f"{path}: not a checkpoint written by screensr train")
        metadata = json.loads(file.metadata()[METADATA_KEY])
        if metadata["version"] > FORMAT_VERSION:
            raise ScreensrError(f"{path}: written by a newer screensr; upgrade to read it")
        description = Description(*(metadata[k] for k in ("architecture", "options", "training")))
        network = description.build()
        if not isinstance(network, kind):
            raise ScreensrError(f"{path}: holds a {description.architecture}, not what is needed")
        network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    return network.eval(), description


def load_helper[Kind: nn.Module](name: str, kind: type[Kind]) -> Kind:
    """A shipped checkpoint by its name, such as "reader", with its weights frozen."""
    return load_checkpoint(shipped_checkpoint(name), kind)[0].requires_grad_(False)


def load_network(path: Path) -> Network:
    """The upscaler in a checkpoint of `screensr train`, or in any that spandrel recognises."""
    if path.suffix == ".safetensors":
        with as_user_error(path, SafetensorError), safe_open(path, "pt") as file:
            is_ours = METADATA_KEY in (file.metadata() or {})
        if is_ours:
            return load_checkpoint(path, Network)[0]
    from screensr.networks.spandrel_network import load_spandrel

    return load_spandrel(path)
