"""What a model costs to run."""

import time
from statistics import median

from screensr.benchmark.figures import Cost
from screensr.core.choices import Device
from screensr.core.frame import Frame
from screensr.inference.catalog import KERNELS, Model
from screensr.inference.upscaler import Upscaler

_RUNS = 3


def model_cost(model: str, small: Frame, scale: int, device: Device) -> Cost:
    """For this frame when all of it is new. A multiply-add counts as two operations."""
    upscaler = Upscaler(model, scale=scale, device=device)
    negative = small.with_planes(255 - plane for plane in small.planes)
    upscaler.push(negative)
    seconds = []
    for frame in [small, negative] * _RUNS:
        started = time.perf_counter()
        upscaler.push(frame)
        seconds.append(time.perf_counter() - started)
    cost = Cost(input=str(small.size), latency=median(seconds), parameters=0, gflops=None)
    if model not in KERNELS:
        network = Model(model, device)
        card = network.card(network.scale_for(scale))
        cost.parameters = card.parameters
        cost.gflops = 2 * card.macs_per_pixel * small.box.area / 1e9
    return cost
