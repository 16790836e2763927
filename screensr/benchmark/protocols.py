"""How sources are degraded for a measurement: a challenge's track, or the everyday routes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self, override

from screensr.benchmark.degradation import Degradation, degrade_to_files, h265, h265_at_rate
from screensr.benchmark.levels import Level
from screensr.benchmark.routes import ROUTES
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Size
from screensr.video.indexed import IndexedVideo

_HIGHEST_QP = 51
_PADDING_STEPS = (1, 2, 4, 6, 8)


@dataclass(frozen=True)
class Protocol:
    """A challenge's track: shrink by `scale`, and encode at each of the `levels`."""

    scale: int
    levels: tuple[Level, ...]
    unit: Literal["QP", "kbit/s", "route"] = "QP"
    content: Literal["screen", "camera", "sphere"] = "screen"

    @property
    def spherical(self) -> bool:
        return self.content == "sphere"

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("ws-psnr", "ws-ssim") if self.spherical else ("psnr", "ssim", "vmaf")

    def tag(self, level: Level) -> str:
        """What a file's name says of its level."""
        return {"QP": "qp{}", "kbit/s": "{}kbps", "route": "route-{}"}[self.unit].format(level)

    def has_unit_of(self, level: Level) -> bool:
        return isinstance(level, int) and (level <= _HIGHEST_QP) == (self.unit == "QP")

    def with_qps(self, qps: Sequence[int] | None) -> Self:
        if not qps:
            return self
        if self.unit != "QP":
            raise ScreensrError("`qps`: this protocol's levels are not QPs")
        if not all(map(self.has_unit_of, qps)) or min(qps) < 0:
            raise ScreensrError(f"`qps`: must be whole numbers from 0 to {_HIGHEST_QP}")
        return replace(self, levels=tuple(sorted(set(qps))))

    def degradation(self, level: Level, scale: int | None = None) -> Degradation:
        if isinstance(level, str):
            raise ScreensrError("the everyday protocol has no one scale or QP; choose a route")
        return Degradation(
            (h265 if self.unit == "QP" else h265_at_rate)(level), scale or self.scale
        )

    def write(
        self,
        source: IndexedVideo,
        targets: Mapping[Path, Level],
        stop: int | None = None,
        scale: int | None = None,
    ) -> None:
        """Degrade the source's frames, up to number `stop`, into each file at its level."""
        degradations = {path: self.degradation(level, scale) for path, level in targets.items()}
        degrade_to_files(source, degradations, self.spherical, stop)

    def padded_size(self, original: Size) -> Size:
        """What a source is padded to before it is degraded, and so what a model must return."""
        return original.rounded_up(2 * self.scale)

    def small_size(self, level: Level, original: Size) -> Size:
        return self.degradation(level).small_size(original)

    def screen(self, level: Level | None, size: Size, original: Size) -> Box | None:
        """Where an output of this `size` shows the source; None if it cannot be an output."""
        fits = any(size == original.rounded_up(step) for step in _PADDING_STEPS)
        return Box.at(0, 0, original) if fits else None


class Everyday(Protocol):
    """Its levels are routes. An output may be of any size, and is scaled to the source's."""

    @override
    def has_unit_of(self, level: Level) -> bool:
        return level in ROUTES

    @override
    def write(
        self,
        source: IndexedVideo,
        targets: Mapping[Path, Level],
        stop: int | None = None,
        scale: int | None = None,
    ) -> None:
        for path, level in targets.items():
            ROUTES[str(level)].write(source, path, stop)

    @override
    def padded_size(self, original: Size) -> Size:
        return original.even()

    @override
    def small_size(self, level: Level, original: Size) -> Size:
        return ROUTES[str(level)].received_size(original.even())

    @override
    def screen(self, level: Level | None, size: Size, original: Size) -> Box | None:
        if level is None:
            return super().screen(level, size, original)
        small = self.small_size(level, original)
        if (
            size != original.even()
            and abs(size.height * small.width / size.width - small.height) > 2
        ):
            return None
        shown = ROUTES[str(level)].screen(small).stretched(small, size)
        return Box.at(0, 0, original).stretched(original.even(), shown.size).moved(*shown[:2])


_CAMERA = Protocol(4, (17, 22, 27, 32, 34, 37), content="camera")
_SPHERE = Protocol(2, (250, 500, 1000, 2000), "kbit/s", "sphere")

PROTOCOLS: dict[str, Protocol] = {
    "icme-1": _CAMERA,
    "icme-2": _CAMERA,
    "icme-3": Protocol(3, (17, 22, 27, 32)),
    "icip-x2": _SPHERE,
    "icip-x4": replace(_SPHERE, scale=4),
    "everyday": Everyday(3, tuple(ROUTES), "route"),
}


def choose_protocol(
    name: str | None, qps: Sequence[int] | None = None, routes: Sequence[str] | None = None
) -> Protocol:
    """By default icme-3, or everyday if there are `routes`."""
    if (protocol := PROTOCOLS.get(name or ("everyday" if routes else "icme-3"))) is None:
        raise ScreensrError(f"protocol {name}: choose from {', '.join(PROTOCOLS)}")
    if routes and protocol.unit != "route":
        raise ScreensrError(f"`routes`: protocol {name} has none; they are everyday's")
    for route in routes or ():
        if route not in ROUTES:
            raise ScreensrError(f"route {route}: choose from {', '.join(ROUTES)}")
    levels = tuple(level for level in protocol.levels if not routes or level in routes)
    return replace(protocol, levels=levels).with_qps(qps)
