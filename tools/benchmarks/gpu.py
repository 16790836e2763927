"""Time `fast` on a GPU when every pixel changes, beside eager PyTorch, folded and not.

python tools/benchmarks/gpu.py [cuda|cpu]
"""

import sys

import numpy as np
import torch
from timing import seconds

from screensr import Upscaler
from screensr.inference.catalog import model_file
from screensr.networks.checkpoint import load_network
from screensr.networks.export.float32 import OnPixels
from screensr.networks.network import AtScale
from screensr.video.convert import from_rgb

device = (sys.argv[1:] or ["cuda"])[0]
noise = np.random.default_rng(0).integers(
    0, 256, (50 if device == "cuda" else 2, 360, 640, 3), np.uint8
)
frames, network = list(map(from_rgb, noise)), load_network(model_file("fast")).to(device)
upscaler = Upscaler(device=device)
print(f"Upscaler: {len(noise) / seconds(lambda: list(upscaler.map(frames)), 3):.1f} fps")
for name, module in (("folded", network.fold(3)), ("unfolded", AtScale(network, 3))):
    eager = OnPixels(module).requires_grad_(False)

    def enlarge(eager: OnPixels = eager) -> None:
        for pixels in torch.from_numpy(noise).split(1):
            for plane in eager(pixels.to(device)):
                plane.cpu()

    print(f"Eager PyTorch, {name}: {len(noise) / seconds(enlarge, 3):.1f} fps")
