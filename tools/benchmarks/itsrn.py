"""Time ITSRN at its paper's size, folded and as the paper computes it, on a 64×64 input.

python tools/benchmarks/itsrn.py
"""

import torch
from timing import seconds

from screensr.networks.checkpoint import Description
from screensr.networks.network import split_planes
from screensr.training.recipe import load_recipe

network = Description("itsrn", load_recipe("itsrn").options).build().requires_grad_(False)
network.to(memory_format=torch.channels_last)
small, folded = torch.rand(1, 3, 64, 64), network.fold(3)
difference = (folded(small)[0] - split_planes(network.unfolded(small, 3))[0]).abs().max()
quick, plain = seconds(lambda: folded(small), 3), seconds(lambda: network.unfolded(small, 3), 3)
print(
    f"folded {quick:.2f} s, unfolded {plain:.2f} s: {plain / quick:.2f}×, within {difference:.0e}"
)
