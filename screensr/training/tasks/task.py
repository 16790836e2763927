"""What the loop needs to know about the thing that it trains."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from screensr.training.data.patches import PatchSampler
from screensr.training.data.pool import Sampler
from screensr.training.data.sources import Original
from screensr.training.recipe import Data


class Task(nn.Module):
    """Calling it gives the loss of a batch. Its only submodule is the network."""

    network: nn.Module

    frames: int = 1
    """How many frames each patch holds."""

    stride: int = 1
    """Above 1, the patches are enlarged plainly, for a restoring network of this stride."""

    reads: bool = False
    """Whether the patches need captions."""

    def forward(self, batch: Any, done: float) -> Tensor:
        """`done` is the share of the schedule that has passed."""
        raise NotImplementedError

    def sampler(self, data: Data) -> Sampler:
        """What makes the samples that it learns from."""
        return PatchSampler(data, self.frames, self.reads, self.stride)

    def nothing(self) -> Tensor:
        """The loss of a batch with nothing to learn from. Every process needs gradients."""
        return torch.stack([parameter.sum() for parameter in self.parameters()]).sum() * 0

    def validate(self, batches: list[Any]) -> dict[str, float]:
        raise NotImplementedError

    def stateful(self) -> dict[str, nn.Module]:
        """What is saved with the run."""
        return {"network": self.network}

    def export(self, checkpoint: Path, originals: list[Original]) -> list[Path]:
        """Write beside the checkpoint the files that run without PyTorch."""
        return []
