"""What a user can choose about an upscaling job."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from screensr.core.choices import Codec, Device, Speed
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame, Size
from screensr.correction.settings import TextCorrection
from screensr.inference.catalog import KERNELS, model_file
from screensr.inference.upscaler import Upscaler, check_geometry, default_scale
from screensr.video.convert import crop
from screensr.video.encoding import MAX_CRF, Encoding, output_encoding
from screensr.video.limits import check_size
from screensr.video.spherical import Sphere


@dataclass(frozen=True)
class Options:
    """See `screensr.upscale_video`."""

    model: str = "fast"
    scale: float | None = None
    size: Size | None = None
    crop: Box | None = None
    start: float | None = None
    end: float | None = None
    codec: Codec | None = None
    crf: int | None = None
    speed: Speed = "fast"
    lossless: bool = False
    device: Device = "auto"
    equirectangular: bool = False
    correction: TextCorrection | None = None

    def __post_init__(self) -> None:
        check_geometry(self.scale, self.size)
        if self.model not in KERNELS:
            model_file(self.model)
        for name, value, kind in (("codec", self.codec, Codec), ("speed", self.speed, Speed)):
            if value is not None and value not in get_args(kind):
                raise ScreensrError(f"{name} {value}: choose from {', '.join(get_args(kind))}")
        if self.crf is not None and self.lossless:
            raise ScreensrError("give --crf or --lossless, not both")
        if self.crf is not None and not 1 <= self.crf <= MAX_CRF:
            raise ScreensrError(f"crf {self.crf}: must be from 1 (best) to {MAX_CRF}")
        if not all(0 <= time < math.inf for time in (self.start or 0, self.end or 0)):
            raise ScreensrError("the start and the end must be times of 0 seconds or more")
        if self.end is not None and self.end <= (self.start or 0):
            raise ScreensrError("the end must come after the start")

    def encoding(self, target: Path | None, live: bool = False) -> Encoding:
        is_webm = target is not None and target.suffix.lower() == ".webm"
        codec = self.codec or ("vp9" if is_webm else "h264")
        return output_encoding(codec, self.crf, self.speed, self.lossless, live)

    def sphere(self, stated: Sphere | None) -> Sphere | None:
        """A part of a sphere is an ordinary picture."""
        return None if self.crop else stated or (Sphere() if self.equirectangular else None)

    def upscaler(
        self, size: Size, sphere: Sphere | None, threads: int | None = None, realtime: bool = False
    ) -> Upscaler:
        return Upscaler(
            self.model,
            size=size,
            wrap=sphere is not None and sphere.wraps,
            device=self.device,
            realtime=realtime,
            threads=threads,
            correct_text=self.correction or False,
        )

    def view(self, source: object, frame: Frame) -> Frame:
        """The part of a frame that is enlarged."""
        if self.crop is None:
            return frame
        if not self.crop.area or not frame.box.holds(self.crop):
            edges = ",".join(map(str, self.crop))
            raise ScreensrError(
                f"{source}: the crop {edges} is not inside its {frame.size} picture"
            )
        return crop(frame, self.crop)

    def output_size(self, source: object, size: Size) -> Size:
        large = self.size or size.times(self.scale or default_scale(size))
        check_size(source, large, "the result")
        return large
