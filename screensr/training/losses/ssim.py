"""One minus the structural similarity of luma."""

from torch import Tensor

from screensr.training.losses.pair import Pair


def ssim(pair: Pair) -> Tensor:
    import pytorch_msssim  # Most recipes do without it.

    similarity: Tensor = pytorch_msssim.ssim(pair.made.luma, pair.true.luma, data_range=1)
    return 1 - similarity
