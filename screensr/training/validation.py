"""The figures that a run reports as it goes."""

from collections.abc import Callable

import torch
from torch.nn import functional

from screensr.models.network import Network
from screensr.training.losses.pair import Pair
from screensr.training.losses.pixel import patch_rms
from screensr.training.pool import Batch, Pool
from screensr.training.recipe import Data, Mixture, Recipe
from screensr.training.sources import Original

_BATCH = 16
_PIXELS = 15e6
"""Made, of which a sixteenth is used, so that the patches come from many pictures."""


def validation_batches(
    held_out: list[Original], recipe: Recipe, frames: int, device: torch.device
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
    pool = Pool(held_out, data, "validation", device, frames)
    pool.fill(data.pool)
    return [pool.draw(_BATCH) for _ in range(max(1, data.pool // 16 // _BATCH))]


@torch.no_grad()
def validate(network: Network, batches: list[Batch]) -> dict[str, float]:
    """The gain over bicubic interpolation, in dB."""

    def errors(enlarge: Callable[[Batch], torch.Tensor]) -> torch.Tensor:
        pairs = (Pair.of(enlarge(batch), batch, 1) for batch in batches)
        rows = [
            [patch_rms(a - b).mean() for a, b in zip(p.made, p.true, strict=True)] for p in pairs
        ]
        return torch.tensor(rows).mean(0)

    ours = errors(lambda batch: network(batch.small, batch.scale))
    plain = errors(lambda b: functional.interpolate(b.small[:, -3:], None, b.scale, "bicubic"))
    luma, chroma = (20 * (plain / ours).log10()).tolist()
    return {"luma_gain": round(luma, 3), "chroma_gain": round(chroma, 3)}
