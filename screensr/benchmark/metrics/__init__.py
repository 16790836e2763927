"""Full-reference metrics. A new one is one file here and one line in the table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from screensr.benchmark.metrics.lpips import lpips
from screensr.benchmark.metrics.metric import FrameMean, Metric
from screensr.benchmark.metrics.psnr import psnr, ws_psnr
from screensr.benchmark.metrics.ssim import Ssim
from screensr.benchmark.metrics.vmaf import Vmaf


class Entry(NamedTuple):
    label: str
    start: Callable[[int], Metric]
    """Takes n, to score every n-th frame."""
    decimals: int
    higher_is_better: bool = True
    every: int = 1
    """The default for n."""


METRICS = {
    "psnr": Entry("PSNR", partial(FrameMean, psnr), 2),
    "ssim": Entry("SSIM", lambda every: FrameMean(Ssim(), every), 4),
    "vmaf": Entry("VMAF", Vmaf, 2),
    "lpips": Entry("LPIPS", partial(FrameMean, lpips), 4, higher_is_better=False, every=150),
    "ws-psnr": Entry("WS-PSNR", partial(FrameMean, ws_psnr), 3),
    "ws-ssim": Entry("WS-SSIM", lambda every: FrameMean(Ssim(spherical=True), every), 4),
}
FLAT_DEFAULTS = ("psnr", "ssim", "vmaf")
SPHERICAL_DEFAULTS = ("ws-psnr", "ws-ssim")
