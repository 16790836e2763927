"""From a checkpoint to the ONNX models that are run."""

import tempfile
from pathlib import Path

import torch
from torch import Tensor

from screensr.core.errors import ScreensrError
from screensr.inference.catalog import doubt_name, gain_name, onnx_name
from screensr.networks.checkpoint import load_network
from screensr.networks.export.float32 import export_float
from screensr.networks.export.folded import Folded
from screensr.networks.export.gain import export_gain
from screensr.networks.export.int8 import Int8Exporter
from screensr.networks.export.scaled import SCALES, export_scaled
from screensr.networks.network import Network
from screensr.training.data.patches import PatchSampler
from screensr.training.data.pool import Pool
from screensr.training.data.sources import Original
from screensr.training.recipe import Data, Recipe, load_recipe

_PATCHES = 128
_CHOSEN_FROM = 8000


def _has_int8(network: Network) -> bool:
    return isinstance(network.fold(network.scales[0]), Folded)


def _calibration_samples(network: Network, originals: list[Original], data: Data) -> Tensor:
    """Inputs like those of training, of every scale and degradation."""
    data = data.model_copy(update={"pool": min(data.pool, _CHOSEN_FROM), "text_rich": 0})
    sampler = PatchSampler(data, stride=network.stride)
    pool = Pool(originals, sampler, "calibration", torch.device("cpu"))
    pool.fill(data.pool)
    return torch.cat([pool.draw(4, renew=False).small for _ in range(_PATCHES // 4)])


def export_all(
    network: Network, recipe: Recipe, originals: list[Original], checkpoint: Path
) -> list[Path]:
    """The int8 models, beside the checkpoint, if the architecture has that form."""
    if not _has_int8(network):
        return []
    paths = []

    def beside(name: str) -> Path:
        paths.append(checkpoint.with_name(name))
        return paths[-1]

    stem = checkpoint.stem
    exporter = Int8Exporter(network, _calibration_samples(network, originals, recipe.data))
    if network.stride == 1:
        for scale in recipe.scales:
            exporter.save(scale, beside(onnx_name(stem, scale)))
        if network.fold_doubt():
            exporter.save_doubt(beside(doubt_name(stem)))
        return paths
    exporter.save(1, restoring := beside(onnx_name(stem, 1)))
    export_gain(network, beside(gain_name(stem)))
    for scale in recipe.scales:
        export_scaled(restoring, scale, beside(onnx_name(stem, scale)))
    if network.fold_doubt():
        export_scaled(restoring, network.stride, beside(doubt_name(stem)), ("doubt",))
    return paths


def export_checkpoint(source: Path, scale: int, target: Path, as_float: bool) -> None:
    """In int8 where the architecture has that form, with ranges from rendered desktops."""
    network = load_network(source)
    scales = network.scales if network.stride == 1 else (1, *SCALES)
    if scale not in scales:
        raise ScreensrError(f"{source}: has no scale {scale}, only {list(scales)}")
    if scale not in network.scales:
        with tempfile.TemporaryDirectory() as folder:
            export_checkpoint(source, 1, restoring := Path(folder, "model.onnx"), as_float)
            export_scaled(restoring, scale, target)
    elif as_float or not _has_int8(network):
        export_float(network, scale, target)
    else:
        data = (
            load_recipe("fast" if network.stride == 1 else "blind")
            .for_network(network.scales, network.stride)
            .data
        )
        Int8Exporter(network, _calibration_samples(network, [], data)).save(scale, target)
