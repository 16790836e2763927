"""Full-reference metrics. A new one is one file here and one line in the table."""

from typing import TYPE_CHECKING

from screensr.core.lazy import LazyTable

if TYPE_CHECKING:
    from screensr.benchmark.metrics.base import Metric

METRICS: LazyTable[Metric] = LazyTable(
    {
        "psnr": ".psnr:PSNR",
        "ssim": ".ssim:SSIM",
        "vmaf": ".vmaf:VMAF",
        "lpips": ".lpips:LPIPS",
        "ws-psnr": ".psnr:WS_PSNR",
        "ws-ssim": ".ssim:WS_SSIM",
    },
    __name__,
)
