"""Time `fast` on a GPU from 360p to 1080p, beside eager PyTorch on whole frames.

python tools/benchmarks/gpu.py [cuda|cpu]
"""

import itertools
import sys
from functools import partial

import numpy as np
import torch
from timing import seconds

from screensr import Upscaler
from screensr.core.frame import Frame, Size
from screensr.inference.catalog import model_file
from screensr.networks.checkpoint import load_network
from screensr.networks.export.float32 import OnPixels
from screensr.synth.desktop import FULL_HD, Desktop
from screensr.video.convert import from_rgb, resize

SMALL = Size(640, 360)
device = (sys.argv[1:] or ["cuda"])[0]
count, repeats = (40, 3) if device == "cuda" else (1, 1)

desktop = Desktop(0, FULL_HD, installed_fonts=False)
steps = itertools.islice(desktop.play(busy=True), count)
busy = [resize(from_rgb(desktop.render()[0]), SMALL) for _ in steps]
cuts = [f.with_planes(255 - p for p in f.planes) if n % 2 else f for n, f in enumerate(busy)]


def through_upscaler(upscaler: Upscaler, frames: list[Frame]) -> None:
    for _ in upscaler.map(frames):
        pass


for name, frames in (("scrolling and dragging", busy), ("every frame new", cuts)):
    taken = seconds(partial(through_upscaler, Upscaler(device=device), frames), repeats)
    print(f"Upscaler, {name}: {count / taken:.1f} fps")

network = load_network(model_file("fast"))
scale = 3 // network.stride
eager = OnPixels(network.fold(scale)).requires_grad_(False).to(device)


def through_pytorch() -> None:
    for frame in cuts:
        planes = resize(frame, FULL_HD.times(1 / scale), subsample=False).planes
        for plane in eager(torch.from_numpy(np.dstack(planes))[None].to(device)):
            plane.cpu()


print(f"Eager PyTorch, folded: {count / seconds(through_pytorch, repeats):.1f} fps")
