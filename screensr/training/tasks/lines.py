"""What the tasks that learn from single lines share."""

from pathlib import Path

import torch
from torch import Tensor

from screensr.networks.export.lines import export_line_network
from screensr.networks.recogniser import Recogniser
from screensr.networks.redraw import Redraw
from screensr.training.data.lines import LineBatch, LineSampler
from screensr.training.data.sources import Original
from screensr.training.recipe import Data, Recipe
from screensr.training.tasks.task import Task
from screensr.training.teacher import Teacher


class LineTask(Task):
    network: Recogniser | Redraw

    def __init__(self, network: Recogniser | Redraw, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        if not recipe.teacher:
            raise ValueError("needs a teacher: the model that restores the lines")
        self.network, self._teacher = network, Teacher(recipe.teacher, [1], device)

    def sampler(self, data: Data) -> LineSampler:
        return LineSampler(data)

    def pictures(self, batch: LineBatch) -> Tensor:
        """(N, 3, H, W) luma: plainly enlarged, restored and sharp."""
        return torch.cat([batch.plain[:, :1], self._teacher.run(batch.plain).luma, batch.sharp], 1)

    def export(self, checkpoint: Path, originals: list[Original]) -> list[Path]:
        export_line_network(self.network, path := checkpoint.with_suffix(".onnx"))
        return [path]
