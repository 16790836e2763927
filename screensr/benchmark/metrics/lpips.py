"""LPIPS with the VGG-16 backbone."""

from screensr.benchmark.metrics.base import FrameMean, Metric
from screensr.core.errors import require_torch
from screensr.core.frame import Frame
from screensr.video.convert import to_rgb


def lpips(reference: Frame, distorted: Frame) -> float:
    require_torch()
    import torch

    from screensr.networks.perceptual import load_lpips

    network = load_lpips()
    device = next(network.parameters()).device
    first, second = (
        torch.from_numpy(to_rgb(frame)).to(device).permute(2, 0, 1)[None] / 127.5 - 1
        for frame in (reference, distorted)
    )
    with torch.inference_mode():
        return float(network(first, second))


LPIPS = Metric("LPIPS", lambda every, _: FrameMean(lpips, every), 4, False, every=150)
