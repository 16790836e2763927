"""What every architecture provides."""

from torch import Tensor, nn


class Network(nn.Module):
    """Maps (N, 3, H, W) Y'CbCr 4:4:4, as 8-bit codes over 255, to the same at a larger size."""

    scales: tuple[int, ...]
    """The factors that it can enlarge by."""

    context: int
    """How many input pixels around a changed area are enough to compute that area again."""

    def forward(self, small: Tensor, scale: int) -> Tensor:
        raise NotImplementedError

    def fold(self, scale: int) -> nn.Module:
        """For one scale: a module from the same input to luma and 4:2:0 chroma."""
        raise NotImplementedError
