"""What every architecture provides."""

from torch import Tensor, nn

from screensr.models.card import Card
from screensr.models.folded import Folded


class Network(nn.Module):
    """Maps (N, 3, H, W) Y'CbCr 4:4:4, as 8-bit codes over 255, to the same at a larger size."""

    scales: tuple[int, ...]
    """The factors that it can enlarge by."""

    context: int
    """How many input pixels around a changed area are enough to compute it again. Even."""

    def forward(self, small: Tensor, scale: int) -> Tensor:
        raise NotImplementedError

    def fold(self, scale: int) -> Folded:
        """The same function at one scale, in the form that is exported and run."""
        raise NotImplementedError

    def card(self, scale: int) -> Card:
        layers = [module for module in self.fold(scale).modules() if isinstance(module, nn.Conv2d)]
        return Card(
            scale=scale,
            context=self.context,
            parameters=sum(parameter.numel() for parameter in self.parameters()),
            macs_per_pixel=sum(layer.weight.numel() // layer.stride[0] ** 2 for layer in layers),
        )
