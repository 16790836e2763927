"""What a video says about how to show it: HDR levels, a colour profile, two views."""

import struct
from collections.abc import Iterable
from typing import NamedTuple, Self

import av
from av.sidedata.sidedata import Type

from screensr.video.mp4 import box
from screensr.video.spherical import read_stereo

_COORDINATE, _LUMINANCE = 50_000, 10_000
"""Steps to the unit, in SMPTE ST 2086."""


class SideData(NamedTuple):
    """In the fields and units of the MP4 boxes that store it. What is absent is empty."""

    mastering: tuple[int, ...] = ()
    """x and y of green, blue, red and white; then the highest and the lowest luminance."""
    light_level: tuple[int, ...] = ()
    """MaxCLL and MaxFALL."""
    ambient: tuple[int, ...] = ()
    """The viewing environment's illuminance, x and y."""
    icc_profile: bytes = b""
    stereo: int = 0

    @classmethod
    def of(cls, picture: av.VideoFrame) -> Self:
        found = {kind: bytes(data) for kind, data in picture.side_data.items()}
        mastering = ambient = light_level = tuple[int, ...]()
        if data := found.get(Type.MASTERING_DISPLAY_METADATA):
            values = _rationals(data, [_COORDINATE] * 8 + [_LUMINANCE] * 2)
            mastering = tuple(values[n] for n in (2, 3, 4, 5, 0, 1, 6, 7, 9, 8))
        if data := found.get(Type.CONTENT_LIGHT_LEVEL):
            light_level = struct.unpack_from("2I", data)
        if data := found.get(Type.AMBIENT_VIEWING_ENVIRONMENT):
            ambient = _rationals(data, [_LUMINANCE, _COORDINATE, _COORDINATE])
        profile = found.get(Type.ICC_PROFILE, b"")
        return cls(mastering, light_level, ambient, profile, read_stereo(picture))

    def boxes(self) -> bytes:
        """Of all but `stereo`, which a sphere may state."""
        boxes = box(b"colr", b"prof" + self.icc_profile) if self.icc_profile else b""
        for kind, widths, values in (
            (b"mdcv", [2] * 8 + [4] * 2, self.mastering),
            (b"clli", [2, 2], self.light_level),
            (b"amve", [4, 2, 2], self.ambient),
        ):
            if values:
                fields = zip(values, widths, strict=True)
                boxes += box(kind, b"".join((v % 256**n).to_bytes(n) for v, n in fields))
        return boxes

    def encoder_parameters(self, encoder: str) -> list[str]:
        """Those that put the HDR levels into an H.264 or H.265 stream itself."""
        display, light = (
            ("master-display", "max-cll") if encoder == "libx265" else ("mastering-display", "cll")
        )
        forms = (
            (display + "=G({},{})B({},{})R({},{})WP({},{})L({},{})", self.mastering),
            (light + "={},{}", self.light_level),
        )
        return [form.format(*values) for form, values in forms if any(values)]


def _rationals(data: bytes, steps: Iterable[int]) -> tuple[int, ...]:
    pairs = struct.iter_unpack("2i", data[: len(data) // 8 * 8])
    return tuple(round(step * n / (d or 1)) for step, (n, d) in zip(steps, pairs, strict=False))
