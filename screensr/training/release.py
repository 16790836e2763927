"""From a checkpoint to the ONNX models that are run."""

from pathlib import Path

import torch
from torch import Tensor

from screensr.errors import ScreensrError
from screensr.models.checkpoint import load_network
from screensr.models.export import export_float
from screensr.models.folded import Folded
from screensr.models.int8 import export_int8
from screensr.models.network import Network
from screensr.training.pool import Pool
from screensr.training.recipe import Data, load_recipe
from screensr.training.sources import Original

_PATCHES = 128
_CHOSEN_FROM = 8000


def has_int8(network: Network) -> bool:
    return isinstance(network.fold(network.scales[0]), Folded)


def calibration_samples(originals: list[Original], data: Data) -> Tensor:
    """Inputs like those of training, of every scale and degradation."""
    data = data.model_copy(update={"pool": min(data.pool, _CHOSEN_FROM), "reuse": 1e9})
    pool = Pool(originals, data, "calibration", torch.device("cpu"))
    pool.fill(data.pool)
    return torch.cat([pool.draw(4).small for _ in range(_PATCHES // 4)])


def export_checkpoint(source: Path, scale: int, target: Path, as_float: bool) -> None:
    """In int8 where the architecture has that form, with ranges from rendered desktops."""
    network = load_network(source)
    if scale not in network.scales:
        raise ScreensrError(f"{source}: has no scale {scale}, only {list(network.scales)}")
    if as_float or not has_int8(network):
        export_float(network, scale, target)
    else:
        export_int8(network, scale, calibration_samples([], load_recipe("fast").data), target)
