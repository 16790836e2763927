"""LPIPS with the VGG-16 backbone."""

from functools import partial

from screensr.benchmark.metrics.base import FrameMean, Metric, Scoring
from screensr.core.frame import Frame
from screensr.core.machine import torch_device
from screensr.video.convert import to_rgb


def lpips(reference: Frame, distorted: Frame, device: str) -> float:
    import torch

    from screensr.networks.perceptual import load_lpips

    first, second = (
        torch.from_numpy(to_rgb(frame)).to(device).permute(2, 0, 1)[None] / 127.5 - 1
        for frame in (reference, distorted)
    )
    network = load_lpips(device)
    with torch.inference_mode():
        return float(network(first, second))


def _start(scoring: Scoring) -> FrameMean:
    return FrameMean(partial(lpips, device=torch_device(scoring.device)), scoring.every)


LPIPS = Metric(
    "LPIPS",
    "Learned perceptual distance. Lower is better.",
    _start,
    4,
    higher_is_better=False,
    every=150,
)
