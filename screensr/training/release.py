"""From a checkpoint to the ONNX models that are run."""

from pathlib import Path

import torch
from torch import Tensor

from screensr.core.errors import ScreensrError
from screensr.inference.catalog import doubt_name, onnx_name
from screensr.networks.checkpoint import load_network
from screensr.networks.export.float32 import export_float
from screensr.networks.export.folded import Folded
from screensr.networks.export.int8 import Int8Exporter
from screensr.networks.network import Network
from screensr.training.data.pool import Pool
from screensr.training.data.sources import Original
from screensr.training.recipe import Data, Recipe, load_recipe

_PATCHES = 128
_CHOSEN_FROM = 8000


def _has_int8(network: Network) -> bool:
    return isinstance(network.fold(network.scales[0]), Folded)


def _calibration_samples(originals: list[Original], data: Data) -> Tensor:
    """Inputs like those of training, of every scale and degradation."""
    data = data.model_copy(
        update={"pool": min(data.pool, _CHOSEN_FROM), "reuse": 1e9, "text_rich": 0}
    )
    pool = Pool(originals, data, "calibration", torch.device("cpu"))
    pool.fill(data.pool)
    return torch.cat([pool.draw(4).small for _ in range(_PATCHES // 4)])


def export_all(
    network: Network, recipe: Recipe, originals: list[Original], checkpoint: Path
) -> list[Path]:
    """The int8 models, beside the checkpoint, if the architecture has that form."""
    if not _has_int8(network):
        return []
    exporter, paths = Int8Exporter(network, _calibration_samples(originals, recipe.data)), []
    for scale in recipe.scales:
        paths.append(checkpoint.with_name(onnx_name(checkpoint.stem, scale)))
        exporter.save(scale, paths[-1])
    if network.fold_doubt():
        paths.append(checkpoint.with_name(doubt_name(checkpoint.stem)))
        exporter.save_doubt(paths[-1])
    return paths


def export_checkpoint(source: Path, scale: int, target: Path, as_float: bool) -> None:
    """In int8 where the architecture has that form, with ranges from rendered desktops."""
    network = load_network(source)
    if scale not in network.scales:
        raise ScreensrError(f"{source}: has no scale {scale}, only {list(network.scales)}")
    if as_float or not _has_int8(network):
        export_float(network, scale, target)
    else:
        samples = _calibration_samples([], load_recipe("fast").data)
        Int8Exporter(network, samples).save(scale, target)
