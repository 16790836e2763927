"""Encoder settings, and encoding without a file."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import av
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange

from screensr.core.choices import Codec, Speed
from screensr.core.errors import ScreensrError
from screensr.core.frame import Frame
from screensr.video.convert import from_av, pixel_format, to_av

MAX_CRF = 51
_DEFAULT_CRF = {"h264": 27, "h265": 25, "vp9": 34, "av1": 36}
_LOOK_AHEAD = 20
"""In frames. It finds what stays on the screen, which is then coded more finely."""
_KEY_INTERVAL = 450
"""A segment at 30 fps. Key frames are most of a still screen's file."""


@dataclass(frozen=True)
class Encoding:
    """An FFmpeg encoder and its options."""

    encoder: str
    options: Mapping[str, str] = field(default_factory=dict)

    def configure(self, context: VideoCodecContext, like: Frame, time_base: Fraction) -> None:
        context.width, context.height = like.size
        context.pix_fmt = pixel_format(like)
        context.colorspace, context.color_primaries, context.color_trc = like.color
        context.color_range = ColorRange.MPEG
        context.time_base = time_base
        context.options = dict(self.options)

    def with_parameters(self, parameters: Sequence[str]) -> Encoding:
        """With more of x264's or x265's own "name=value" settings, if it is one of them."""
        key = f"{self.encoder.removeprefix('lib')}-params"
        if not parameters or key not in self.options:
            return self
        return Encoding(
            self.encoder, {**self.options, key: ":".join([self.options[key], *parameters])}
        )

    def capped(self, rate: float, burst: float) -> Encoding:
        """At its quality where that takes at most `rate` bits a second, after a first `burst`."""
        limits = {"maxrate": str(max(1000, round(rate))), "bufsize": str(max(1000, round(burst)))}
        if self.encoder == "libvpx-vp9":  # It heeds the buffer only at a constant rate.
            limits |= {"b": limits["maxrate"], "minrate": limits["maxrate"], "crf": "-1"}
            limits["qmin"] = self.options["crf"]
        elif self.encoder == "libsvtav1":
            limits["svtav1-params"] = "mbr-overshoot-pct=0"
        return Encoding(self.encoder, {**self.options, **limits})


def output_encoding(
    codec: Codec = "h264",
    crf: int | None = None,
    speed: Speed = "fast",
    lossless: bool = False,
    live: bool = False,
) -> Encoding:
    """Settings for results. No frames are reordered, so segments join by their times alone."""
    level = ("fastest", "fast", "slow").index(speed)
    preset = "ultrafast" if lossless and level < 2 else ("ultrafast", "veryfast", "medium")[level]
    looks_ahead = not live and preset != "ultrafast"
    quality = {"crf": str(_DEFAULT_CRF[codec] if crf is None else crf)}
    tune = {"tune": "zerolatency"} if live else {}
    keys = {} if live or lossless else {"g": str(_KEY_INTERVAL)}
    if codec == "h264":
        # Without force-cfr, a frame's quality would depend on how long it is shown. The settings
        # that please the eye on film would take bits from text, to spend them on flat areas.
        parameters = "bframes=0:force-cfr=1:stitchable=1:psy=0:aq-mode=0:weightp=0:scenecut=0"
        parameters += ":chroma-qp-offset=-3"  # Or flat colours would shift visibly.
        parameters += ":subme=1:partitions=i4x4,i8x8" * (preset == "veryfast")
        parameters += f":rc-lookahead={_LOOK_AHEAD}:sync-lookahead=0" * looks_ahead
        options = {"preset": preset, "x264-params": parameters, **tune, **keys}
        return Encoding("libx264", options | ({"qp": "0"} if lossless else quality))
    if codec == "h265":
        rate = "lossless=1" if lossless else f"crf={quality['crf']}:aq-strength=0:psy-rd=0"
        parameters = f"{rate}:bframes=0:open-gop=0:log-level=none:info=0"
        return Encoding("libx265", {"preset": preset, "x265-params": parameters, **tune, **keys})
    if codec == "vp9":
        effort = {"deadline": "realtime" if level < 2 else "good", "cpu-used": "863"[level]}
        shape = {"b": "0", "lag-in-frames": "0", "row-mt": "1", "tune-content": "screen"}
        return Encoding(
            "libvpx-vp9", effort | shape | keys | ({"lossless": "1"} if lossless else quality)
        )
    if lossless or live:
        raise ScreensrError("`codec` av1 is neither lossless nor live; choose h264, h265 or vp9")
    os.environ.setdefault("SVT_LOG", "1")  # It would print its settings for every segment.
    return Encoding("libsvtav1", {"preset": ("11", "9", "6")[level], **quality, **keys})


def round_trip(frames: Iterable[Frame], encoding: Encoding) -> Iterator[Frame]:
    """The frames as a viewer would get them after encoding and decoding at 30 fps."""
    encoder = av.CodecContext.create(encoding.encoder, "w")
    assert isinstance(encoder, VideoCodecContext)
    packets = []
    for number, frame in enumerate(frames):
        if number == 0:
            encoding.configure(encoder, frame, Fraction(1, 30))
        picture = to_av(frame)
        picture.pts = number
        packets += encoder.encode(picture)
    decoder = av.CodecContext.create(encoder.codec.canonical_name, "r")
    assert isinstance(decoder, VideoCodecContext)
    for packet in [*packets, *encoder.encode(None), None]:
        yield from map(from_av, decoder.decode(packet))
