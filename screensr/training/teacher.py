"""A finished model's output for the patches of a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from screensr.inference.catalog import model_file
from screensr.networks.checkpoint import load_network
from screensr.networks.lanczos import LOBES, lanczos_kernel
from screensr.networks.layers import padded_to
from screensr.networks.network import split_planes
from screensr.networks.precision import compile_blocks, mixed_precision
from screensr.training.data.batch import Batch
from screensr.training.losses.pair import Picture


class Teacher:
    """`scales` are those that will be asked for. A restoring network serves any, after Lanczos."""

    def __init__(self, name: str, scales: list[int], device: torch.device) -> None:
        self._network = network = load_network(model_file(name)).requires_grad_(False)
        if network.stride == 1 and (missing := set(scales) - set(network.scales)):
            raise ValueError(f"degrades by {min(missing)}, a scale that its teacher lacks")
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        compile_blocks(network, device)
        self._kernels = {s: torch.from_numpy(lanczos_kernel(s)).to(device) for s in scales}

    def __call__(self, batch: Batch) -> Picture:
        return self.run(batch.small[:, -3:], batch.scale)

    @torch.no_grad()
    def run(self, small: Tensor, scale: int = 1) -> Picture:
        """`small` is (N, 3, H, W) Y'CbCr from 0 to 1; at scale 1, a plain enlargement."""
        network = self._network
        if network.stride > 1 and scale > 1:
            padded = functional.pad(small, (LOBES,) * 4, "replicate")
            phases = functional.conv2d(padded, self._kernels[scale].repeat(3, 1, 1, 1), groups=3)
            small = functional.pixel_shuffle(phases, scale).clamp(0, 1)
        with mixed_precision(small.device):
            if network.stride == 1:
                large = network(small, scale)
            else:
                large = padded_to(2 * network.stride, lambda plain: network(plain, 1), small)
        return Picture(*split_planes(large.float().clamp(0, 1)))
