"""What the tasks that learn from single lines share."""

from pathlib import Path

import torch
from torch import Tensor, nn

from screensr.inference.catalog import BLIND, WHOLE_SCALE_MODELS
from screensr.networks.export.lines import export_line_network
from screensr.training.data.lines import LineBatch, LineSampler
from screensr.training.data.sources import Original
from screensr.training.recipe import Data, Recipe
from screensr.training.tasks.task import Task
from screensr.training.teacher import Teacher


class LineTask(Task):
    """A GPU restores every batch afresh. A CPU restores a sheet once, in int8, as it is made."""

    def __init__(self, network: nn.Module, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        if not recipe.teacher:
            raise ValueError("needs a teacher: the model that restores the lines")
        self.network, self._model = network, recipe.teacher
        blind = BLIND if recipe.teacher in WHOLE_SCALE_MODELS else recipe.teacher
        self._teacher = Teacher(blind, [1], device) if device.type == "cuda" else None

    def sampler(self, data: Data) -> LineSampler:
        return LineSampler(data, None if self._teacher else self._model)

    def pictures(self, batch: LineBatch) -> Tensor:
        """(N, 3, H, W) luma: plainly enlarged, restored and sharp."""
        restored = self._teacher.run(batch.plain).luma if self._teacher else batch.restored
        return torch.cat([batch.plain[:, :1], restored, batch.sharp], 1)

    def export(self, checkpoint: Path, originals: list[Original]) -> list[Path]:
        export_line_network(self.network, path := checkpoint.with_suffix(".onnx"))
        return [path]
