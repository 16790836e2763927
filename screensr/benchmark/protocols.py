"""The challenges' tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from screensr.benchmark.degradation import Degradation, h265, h265_at_rate
from screensr.core.choices import ProtocolName
from screensr.core.errors import ScreensrError


@dataclass(frozen=True)
class Protocol:
    scale: int
    levels: tuple[int, ...]
    """QPs, or bit rates in kbit/s."""
    by_rate: bool = False
    spherical: bool = False

    @property
    def unit(self) -> str:
        return "kbit/s" if self.by_rate else "QP"

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("ws-psnr", "ws-ssim") if self.spherical else ("psnr", "ssim", "vmaf")

    def tag(self, level: int) -> str:
        return f"{level}kbps" if self.by_rate else f"qp{level}"

    def degradation(self, level: int, scale: int | None = None) -> Degradation:
        return Degradation((h265_at_rate if self.by_rate else h265)(level), scale or self.scale)

    def with_qps(self, qps: Sequence[int] | None) -> Protocol:
        if not qps:
            return self
        if self.by_rate:
            raise ScreensrError("--qp: this protocol sets bit rates, not QPs")
        return replace(self, levels=tuple(sorted(set(qps))))


_CAMERA = Protocol(4, (17, 22, 27, 32, 34, 37))
_SPHERE = Protocol(2, (250, 500, 1000, 2000), by_rate=True, spherical=True)

PROTOCOLS: dict[ProtocolName, Protocol] = {
    "icme-1": _CAMERA,
    "icme-2": _CAMERA,
    "icme-3": Protocol(3, (17, 22, 27, 32)),
    "icip-x2": _SPHERE,
    "icip-x4": replace(_SPHERE, scale=4),
}
