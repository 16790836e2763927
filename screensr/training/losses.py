"""What training minimises."""

from torch import Tensor
from torch.nn import functional

from screensr.training.pool import Batch

_BORDER = 2
"""Input pixels at a patch's edge, which see too little around them to be judged."""


def patch_errors(large: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Each patch's RMS error in luma and in chroma.

    The root keeps a few hopeless patches from outweighing the many that can be read.
    """
    margin = _BORDER * batch.scale
    luma = large[:, :1] - batch.luma
    chroma = functional.avg_pool2d(large[:, 1:], 2) - batch.chroma
    return _rms(luma, margin), _rms(chroma, margin // 2)


def _rms(error: Tensor, margin: int) -> Tensor:
    inside = error[..., margin:-margin, margin:-margin]
    return (inside.square().mean((1, 2, 3)) + 1e-6).sqrt()
