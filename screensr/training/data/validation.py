"""The patches that a run reports on as it goes."""

import torch

from screensr.training.data.pool import Batch, Pool
from screensr.training.data.sources import Original
from screensr.training.recipe import Data, Mixture, Recipe
from screensr.training.tasks.task import Task

_BATCH = 16
_PIXELS = 15e6
"""Made, of which a sixteenth is used, so that the patches come from many pictures."""


def validation_batches(
    held_out: list[Original], recipe: Recipe, task: Task, device: torch.device
) -> list[Batch]:
    """The same patches every time, by Lanczos and H.265 at the recipe's first scale."""
    data = Data(
        rendered=0,
        inverted=0,
        moving=0,
        patch=recipe.data.patch,
        pool=min(recipe.data.pool, recipe.data.patches_in(_PIXELS)),
        reuse=1e9,
        degradations=[Mixture(scale=recipe.data.degradations[0].scale)],
    )
    pool = Pool(held_out, data, "validation", device, task.frames, task.reads)
    pool.fill(data.pool)
    return [pool.draw(_BATCH) for _ in range(max(1, data.pool // 16 // _BATCH))]
