"""Encoder settings, and encoding without a file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

import av
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange

from screensr.frame import Frame
from screensr.video.convert import from_av, to_av


@dataclass(frozen=True)
class Encoding:
    """An FFmpeg encoder and its options."""

    encoder: str
    options: Mapping[str, str] = field(default_factory=dict)

    def configure(self, context: VideoCodecContext, like: Frame, time_base: Fraction) -> None:
        context.width, context.height = like.size
        context.pix_fmt = "yuv420p" if like.subsampled else "yuv444p"
        context.colorspace, context.color_primaries, context.color_trc = like.color
        context.color_range = ColorRange.MPEG
        context.time_base = time_base
        context.options = dict(self.options)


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
