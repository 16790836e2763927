"""Teaching a network to predict its own error."""

from torch import Tensor
from torch.nn import functional

from screensr.training.losses.pair import Pair

_UNSEEN = 4 / 255
"""Errors well below this do not show."""


def doubt(pair: Pair) -> Tensor:
    """Doubt is the share of the detail around an input pixel that comes out wrong."""
    if pair.doubt is None:
        return pair.area.new_zeros(())
    scale = pair.true.luma.shape[2] // pair.doubt.shape[2]

    def around(values: Tensor) -> Tensor:
        return functional.avg_pool2d(
            functional.avg_pool2d(values, scale), 3, 1, 1, count_include_pad=False
        )

    true = pair.true.luma
    error = around((pair.made.luma.detach() - true).square())
    detail = around(true.square()) - around(true).square()
    wrong = (error / (detail + _UNSEEN**2)).clamp(0, 1)
    return functional.binary_cross_entropy_with_logits(pair.doubt, wrong)
