"""What a user can choose about an upscaling job."""

import logging
from dataclasses import dataclass, replace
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
from screensr.video.reader import VideoReader
from screensr.video.spherical import Sphere
from screensr.video.writer import Track

_DEFAULT_MODEL, _MODEL_FOR_360 = "fast", "camera"
_LEAST_BITRATE, _MOST_BITRATE = 10_000, 1_000_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Everything that decides a result's content. Bad values are refused at once.

    Attributes:
        model: A name from `screensr models`, a model's file, "package.module:name", or such an
            object itself. By default "fast", or "camera" for 360° video.
        scale: From 1 to 8. By default a video is fitted to 1920×1080, by at most 3.
        size: The result's (width, height), in place of a scale.
        crop: The (left, top, right, bottom) to keep, in the upright source's pixels.
        start: The second to begin at.
        end: The second to stop at.
        codec: By default "h264", "h265" for 10-bit video, or "vp9" for a .webm.
        crf: The encoder's quality, from 1 (best) to 51.
        bitrate: The most bits a second that the picture may take, on average.
        speed: The encoder's effort.
        lossless: Store the enlarged pixels exactly.
        device: "auto" takes a CUDA device if one works.
        equirectangular: Treat the source as 360° even though it does not say so.
        correct_text: True, or settings, to mend misread words with a language model and draw them
            back. Needs the [llm] extra. TARGET.corrections.json lists the changes.
        realtime: Hold a frame budget by spreading large changes over the following frames.
        pipe_format: The container on standard output.
    """

    model: ModelLike | None = None
    scale: float | None = None
    size: tuple[int, int] | None = None
    crop: tuple[int, int, int, int] | None = None
    start: float | None = None
    end: float | None = None
    codec: Codec | None = None
    crf: int | None = None
    bitrate: float | None = None
    speed: Speed = "fast"
    lossless: bool = False
    device: Device = "auto"
    equirectangular: bool = False
    correct_text: bool | TextCorrection = False
    realtime: bool = False
    pipe_format: PipeFormat = "nut"

    def __post_init__(self) -> None:
        # 2 and 2.0, or a list and a tuple, must be the same job.
        for name in ("scale", "start", "end", "bitrate"):
            if (number := getattr(self, name)) is not None:
                object.__setattr__(self, name, float(number))
        for name in ("size", "crop"):
            if (numbers := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(map(int, numbers)))
        _ = self.geometry, self.spec, self.correction
        check_times(self.start, self.end)
        for name, value, kind in (("codec", self.codec, Codec), ("speed", self.speed, Speed)):
            if value is not None and value not in get_args(kind):
                raise ScreensrError(f"`{name}` {value}: choose from {', '.join(get_args(kind))}")
        for name in ("crf", "bitrate"):
            if getattr(self, name) is not None and self.lossless:
                raise ScreensrError(f"give `{name}` or `lossless`, not both")
        if self.bitrate is not None and not _LEAST_BITRATE <= self.bitrate <= _MOST_BITRATE:
            raise ScreensrError(
                f"`bitrate` {self.bitrate:g}: must be from 10k to 1000M bits a second"
            )
        if self.crf is not None and not 1 <= self.crf <= MAX_CRF:
            raise ScreensrError(f"`crf` {self.crf}: must be from 1 (best) to {MAX_CRF}")

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.scale, self.size)

    @cached_property
    def spec(self) -> ModelSpec:
        return resolve(_DEFAULT_MODEL if self.model is None else self.model)

    @cached_property
    def correction(self) -> TextCorrection | None:
        return correction_for(self.spec, self.correct_text)

    def _codec(self, target: Path, depth: int = 8) -> Codec:
        """Players take 10 bits in H.265, but seldom in H.264."""
        is_webm = target.suffix.lower() == ".webm"
        return self.codec or ("vp9" if is_webm else "h264" if depth == 8 else "h265")

    def keeps_depth(self, target: Path) -> bool:
        """PyAV's VP9 encoder has only 8 bits."""
        return self._codec(target) != "vp9"

    def encoding(self, target: Path, depth: int = 8, live: bool = False) -> Encoding:
        codec = self._codec(target, depth)
        return output_encoding(codec, self.crf, self.speed, self.lossless, live)

    def for_video(self, reader: VideoReader) -> Options:
        """With the default model for a video from which a frame has been read."""
        is_360 = reader.sphere is not None or self.equirectangular
        if self.model is None and is_360 and not self.correction:
            return replace(self, model=_MODEL_FOR_360)
        return self

    def warn_of_lost_depth(self, reader: VideoReader, target: Path) -> None:
        if reader.depth > 8 and not self.keeps_depth(target):
            log.warning(f"{reader.source}: VP9 is written with 8 bits; `codec` av1 keeps all 10")

    def sphere(self, stated: Sphere | None) -> Sphere | None:
        """A part of a sphere is an ordinary picture."""
        return None if self.crop else stated or (Sphere() if self.equirectangular else None)

    def track(self, source: Track) -> Track:
        """The result's, given the source's."""
        side_data = source.side_data._replace(stereo=0) if self.crop else source.side_data
        return source._replace(sphere=self.sphere(source.sphere), side_data=side_data)

    def output_size(self, size: Size, subject: object, sphere: Sphere | None) -> Size:
        """Of a video. A viewer sees only a part of a sphere, so it may outgrow the screen."""
        return self.geometry.output_size(size, subject, picture=sphere is not None)

    def upscaler(
        self, size: Size, sphere: Sphere | None, threads: int | None = None, subsample: bool = True
    ) -> Upscaler:
        return Upscaler(
            self.spec,
            size=size,
            wrap=sphere is not None and sphere.wraps,
            device=self.device,
            realtime=self.realtime,
            threads=threads,
            correct_text=self.correction or False,
            subsample=subsample,
        )
