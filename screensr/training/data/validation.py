"""The patches that a run reports on as it goes."""

from typing import Any

import torch

from screensr.training.data.pool import Pool
from screensr.training.data.sources import Original
from screensr.training.recipe import Mixture, Recipe
from screensr.training.tasks.task import Task

_BATCH = 16
_PIXELS = 15e6
"""Made, of which a sixteenth is used, so that the patches come from many pictures."""


def validation_batches(
    held_out: list[Original], recipe: Recipe, task: Task, device: torch.device
) -> list[Any]:
    """The same patches every time. For a network that enlarges, they are made by Lanczos and H.265
    at the recipe's first scale; for one that restores, by the recipe's own degradations."""
    changes: dict[str, Any] = dict.fromkeys(("rendered", "inverted", "moving", "cameras"), 0)
    changes |= {"text_rich": 0, "sampling": "edges"}
    changes["pool"] = min(recipe.data.pool, recipe.data.patches_in(_PIXELS))
    if not any(mixture.is_everyday for mixture in recipe.data.degradations):
        changes["degradations"] = [Mixture(scale=recipe.data.degradations[0].scale)]
    data = recipe.data.model_copy(update=changes)
    pool = Pool(held_out, task.sampler(data), "validation", device)
    pool.fill(data.pool)
    return [pool.draw(_BATCH, renew=False) for _ in range(max(1, data.pool // 16 // _BATCH))]
