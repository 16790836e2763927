"""Training a network to enlarge."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.checkpoint import load_checkpoint
from screensr.networks.network import Network
from screensr.networks.precision import mixed_precision
from screensr.training.data.batch import Batch
from screensr.training.data.sources import Original
from screensr.training.losses import Objective
from screensr.training.losses.doubt import doubt
from screensr.training.losses.gain import gain
from screensr.training.losses.pair import Pair
from screensr.training.losses.pixel import patch_rms
from screensr.training.recipe import Recipe
from screensr.training.release import export_all
from screensr.training.tasks.task import Task
from screensr.training.teacher import Teacher


class Upscaling(Task):
    network: Network

    def __init__(self, network: Network, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        self.stride, scales = network.stride, recipe.scales if network.stride == 1 else [1]
        if missing := set(scales) - set(network.scales):
            raise ValueError(f"degrades by {min(missing)}, a scale that its model lacks")
        if self.stride == 1 and any(mixture.is_everyday for mixture in recipe.data.degradations):
            raise ValueError("shrink, stretched and inset need a model with stride = 3")
        if ("teacher" in recipe.losses) != bool(recipe.teacher):
            raise ValueError("a teacher and the teacher loss need each other")
        self.network, self._recipe = network, recipe
        self.frames, self.reads = network.frames, "cer" in recipe.losses
        self._teacher = Teacher(recipe.teacher, scales, device) if recipe.teacher else None
        # In a tuple, so that its discriminator does not count among this module's parameters.
        self._objective = (Objective(recipe.losses, recipe.loss_starts).to(device),)

    def forward(self, batch: Batch, done: float) -> Tensor:
        with mixed_precision(batch.small.device):
            large, logits = self.network.estimate(batch.small, batch.scale)
        taught = self._teacher(batch) if self._teacher else None
        pair = Pair.of(large, batch, self._recipe.chroma_weight, logits, taught)
        loss: Tensor = self._objective[0](pair, done)
        if (predicted := self.network.predict_gain(batch.small)) is not None:
            loss = loss + gain(predicted, large, batch)
        return loss + doubt(pair)

    def validate(self, batches: list[Batch]) -> dict[str, float]:
        """The gain in dB over bicubic interpolation, or over a restoring network's input."""

        def errors(enlarge: Callable[[Batch], Tensor]) -> Tensor:
            pairs = (Pair.of(enlarge(batch), batch, 1) for batch in batches)
            rows = [
                [patch_rms(a - b).mean() for a, b in zip(p.made, p.true, strict=True)]
                for p in pairs
            ]
            return torch.tensor(rows).mean(0)

        ours = errors(lambda batch: self.network(batch.small, batch.scale))
        plain = errors(lambda b: functional.interpolate(b.small[:, -3:], None, b.scale, "bicubic"))
        luma, chroma = (20 * (plain / ours).log10()).tolist()
        return {"luma_gain": luma, "chroma_gain": chroma}

    def stateful(self) -> dict[str, nn.Module]:
        return super().stateful() | {"objective": self._objective[0]}

    def export(self, checkpoint: Path, originals: list[Original]) -> list[Path]:
        network = load_checkpoint(checkpoint, Network)[0]
        return export_all(network, self._recipe, originals, checkpoint)
