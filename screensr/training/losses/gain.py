"""Teaching a restoring network to predict where it is worth running."""

from torch import Tensor
from torch.nn import functional

from screensr.networks.gain import GAIN_CELL
from screensr.training.data.batch import Batch


def gain(predicted: Tensor, large: Tensor, batch: Batch) -> Tensor:
    """`predicted` is what `GainPredictor` gave for the batch, and `large` what the network made."""
    plain, made = (
        (255 * (pixels[:, :1].detach() - batch.luma)).square() for pixels in (batch.small, large)
    )
    fall = functional.avg_pool2d(plain - made, GAIN_CELL).asinh()
    return functional.smooth_l1_loss(predicted, fall, beta=2)
