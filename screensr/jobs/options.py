"""What a user can choose about an upscaling job."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

from screensr.core.choices import Codec, Device, PipeFormat, Speed
from screensr.core.errors import ScreensrError
from screensr.core.frame import Size
from screensr.correction.settings import TextCorrection
from screensr.inference.geometry import Geometry
from screensr.inference.spec import ModelLike, ModelSpec, resolve
from screensr.inference.upscaler import Upscaler, correction_for
from screensr.video.encoding import MAX_CRF, Encoding, output_encoding
from screensr.video.excerpt import check_times
from screensr.video.spherical import Sphere


@dataclass(frozen=True, kw_only=True)
class Options:
    """Everything that decides a result's content. Bad values are refused at once.

    Attributes:
        model: A name from `screensr models`, a model's file, "package.module:name", or such an
            object itself.
        scale: From 1 to 8. By default a video is fitted to 1920×1080, by at most 3.
        size: The result's (width, height), in place of a scale.
        crop: The (left, top, right, bottom) to keep, in the upright source's pixels.
        start: The second to begin at.
        end: The second to stop at.
        codec: By default "h264", or "vp9" for a .webm.
        crf: The encoder's quality, from 1 (best) to 51.
        speed: The encoder's effort.
        lossless: Store the enlarged pixels exactly.
        device: "auto" takes a CUDA device if one works.
        equirectangular: Treat the source as 360° even though it does not say so.
        correct_text: True, or settings, to mend misread words with a language model and draw them
            back. Needs the [llm] extra. TARGET.corrections.json lists the changes.
        realtime: Hold a frame budget by spreading large changes over the following frames.
        pipe_format: The container on standard output.
    """

    model: ModelLike = "fast"
    scale: float | None = None
    size: tuple[int, int] | None = None
    crop: tuple[int, int, int, int] | None = None
    start: float | None = None
    end: float | None = None
    codec: Codec | None = None
    crf: int | None = None
    speed: Speed = "fast"
    lossless: bool = False
    device: Device = "auto"
    equirectangular: bool = False
    correct_text: bool | TextCorrection = False
    realtime: bool = False
    pipe_format: PipeFormat = "nut"

    def __post_init__(self) -> None:
        _ = self.geometry, self.spec, self.correction
        check_times(self.start, self.end)
        for name, value, kind in (("codec", self.codec, Codec), ("speed", self.speed, Speed)):
            if value is not None and value not in get_args(kind):
                raise ScreensrError(f"`{name}` {value}: choose from {', '.join(get_args(kind))}")
        if self.crf is not None and self.lossless:
            raise ScreensrError("give `crf` or `lossless`, not both")
        if self.crf is not None and not 1 <= self.crf <= MAX_CRF:
            raise ScreensrError(f"`crf` {self.crf}: must be from 1 (best) to {MAX_CRF}")

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.scale, self.size)

    @cached_property
    def spec(self) -> ModelSpec:
        return resolve(self.model)

    @cached_property
    def correction(self) -> TextCorrection | None:
        return correction_for(self.spec, self.correct_text)

    def encoding(self, target: Path, live: bool = False) -> Encoding:
        codec = self.codec or ("vp9" if target.suffix.lower() == ".webm" else "h264")
        return output_encoding(codec, self.crf, self.speed, self.lossless, live)

    def sphere(self, stated: Sphere | None) -> Sphere | None:
        """A part of a sphere is an ordinary picture."""
        return None if self.crop else stated or (Sphere() if self.equirectangular else None)

    def upscaler(self, size: Size, sphere: Sphere | None, threads: int | None = None) -> Upscaler:
        return Upscaler(
            self.spec,
            size=size,
            wrap=sphere is not None and sphere.wraps,
            device=self.device,
            realtime=self.realtime,
            threads=threads,
            correct_text=self.correction or False,
        )
