"""How the ICIP networks start. The reports do not say."""

from torch import nn

_GAIN = 6


def high_pass(layer: nn.Conv2d) -> nn.Conv2d:
    """Make a first layer start out blind to brightness, and sensitive to detail.

    Detail is a small part of a picture's range. Without this, Adam at the recipes' low rates needs
    thousands of steps just to match bicubic interpolation.
    """
    weight = layer.weight.data
    weight.sub_(weight.mean((2, 3), keepdim=True)).mul_(_GAIN)
    return layer
