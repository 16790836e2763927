"""One minus the structural similarity of luma, over 7×7 windows."""

from torch import Tensor
from torch.nn import functional

from screensr.training.losses.pair import Pair


def ssim(pair: Pair) -> Tensor:
    a, b = pair.made.luma, pair.true.luma
    mean_a, mean_b, squares, products = (
        functional.avg_pool2d(plane, 7, 1) for plane in (a, b, a * a + b * b, a * b)
    )
    cross, power = mean_a * mean_b, mean_a.square() + mean_b.square()
    light = (2 * cross + 0.01**2) / (power + 0.01**2)
    return 1 - (light * (2 * (products - cross) + 0.03**2) / (squares - power + 0.03**2)).mean()
