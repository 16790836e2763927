"""Other projects' checkpoints, through spandrel."""

import warnings
from pathlib import Path

import torch
from spandrel import ImageModelDescriptor, ModelLoader, canonicalize_state_dict
from torch import Tensor

from screensr.core.errors import ScreensrError
from screensr.networks.network import Network
from screensr.networks.rgb import from_rgb, to_rgb
from screensr.networks.tensor_file import read_tensors


class SpandrelNetwork(Network):
    """An RGB or grey model. Its receptive field is unknown, so it is always given whole frames."""

    half_precision = False

    def __init__(self, descriptor: ImageModelDescriptor) -> None:
        super().__init__()
        self.descriptor, self.model = descriptor, descriptor.model
        self.scales = (descriptor.scale,)

    def forward(self, small: Tensor, scale: int) -> Tensor:
        rgb = to_rgb(small).clamp(0, 1)
        if self.descriptor.input_channels == 1:
            return from_rgb(torch.cat([self.descriptor(plane) for plane in rgb.split(1, 1)], 1))
        return from_rgb(self.descriptor(rgb))


def load_spandrel(path: Path) -> Network:
    """Only tensors are read: spandrel's own loader would run the code in a TorchScript file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            state = canonicalize_state_dict(read_tensors(path))
            descriptor = ModelLoader().load_from_state_dict(state)
    except Exception as error:  # Unpickling and each architecture's loader raise what they like.
        raise ScreensrError(
            f"{path}: not plain weights of an architecture that screensr or spandrel knows"
        ) from error
    channels = descriptor.input_channels, descriptor.output_channels
    if not isinstance(descriptor, ImageModelDescriptor) or channels not in ((1, 1), (3, 3)):
        raise ScreensrError(f"{path}: not a model from pictures to pictures in RGB or grey")
    return SpandrelNetwork(descriptor.eval())
