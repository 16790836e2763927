"""What a model costs to run."""

import time
from statistics import median

from screensr.benchmark.figures import Cost
from screensr.core.choices import Device
from screensr.core.frame import Frame
from screensr.inference.spec import ModelLike
from screensr.inference.upscaler import Upscaler

_RUNS = 3


def model_cost(model: ModelLike, small: Frame, scale: int, device: Device) -> Cost:
    """For this frame when all of it is new. A multiply-add counts as two operations."""
    upscaler = Upscaler(model, scale=scale, device=device)
    negative = small.with_planes(255 - plane for plane in small.planes)
    upscaler.push(negative)
    seconds = []
    for frame in [small, negative] * _RUNS:
        started = time.perf_counter()
        upscaler.push(frame)
        seconds.append(time.perf_counter() - started)
    parameters, gflops = 0 if upscaler.spec.is_interpolation else None, None
    if card := upscaler.spec.card(scale):
        # A restoring network's input is the plainly enlarged picture.
        pixels = small.box.area * (scale**2 if card.scale == 1 else 1)
        parameters, gflops = card.parameters, 2 * card.macs_per_pixel * pixels / 1e9
    return Cost(
        input=str(small.size), latency=median(seconds), parameters=parameters, gflops=gflops
    )
