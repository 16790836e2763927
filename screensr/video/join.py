"""Joining encoded segments, with the source's other streams, without encoding them again."""

import heapq
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.stream import VideoStream

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.video.passthrough import PassthroughStreams, Span
from screensr.video.reader import VideoReader
from screensr.video.writer import container_for, open_output, tag_for_apple

_SIGNATURE_TAG = "handler_name"
"""Free text that every container keeps and no player shows."""

_Timed = tuple[float, bool, "av.Packet[Any]"]


def check_joinable(reader: VideoReader, target: Path, encoder: str) -> None:
    """Find out before the work, not after it, whether the container takes every stream."""
    with (
        as_user_error(target, ValueError, av.FFmpegError),
        av.open(io.BytesIO(), "w", container_for(target)) as output,
    ):
        codec = av.Codec(encoder, "w").canonical_name
        takes = {"webm": ("vp9", "av1"), "mov": ("h264", "hevc")}.get(output.format.name, (codec,))
        if codec not in takes:
            raise ScreensrError(f"{target}: cannot hold {codec}; change `codec` or the suffix")
        PassthroughStreams(reader.container, output, Span())


def join(
    segments: Sequence[tuple[Path, Fraction]],
    original: VideoReader,
    span: Span,
    target: Path,
    scratch: Path,
    signature: str,
) -> None:
    """`segments` are files, each with the time in the output at which its own time zero falls."""
    container = container_for(target)
    original.rewind()
    # Spherical metadata is the unofficial part.
    options = {"movflags": "+faststart", "movie_timescale": "90000", "strict": "unofficial"}
    with (
        atomic(target, scratch) as draft,
        as_user_error(target, av.FFmpegError, ValueError),
        open_output(draft, container, options if container in ("mp4", "mov") else {}) as output,
    ):
        with VideoReader(segments[0][0]) as first:
            stream = output.add_stream_from_template(first.stream, opaque=True)
        tag_for_apple(stream)
        stream.metadata[_SIGNATURE_TAG] = signature
        companions = PassthroughStreams(original.container, output, span)
        others = _other_packets(original, span) if companions else ()
        merged = heapq.merge(_video_packets(segments, stream), others, key=lambda timed: timed[0])
        for _, is_video, packet in merged:
            if is_video:
                output.mux(packet)
            else:
                companions.take(packet)
        companions.finish()


def read_signature(path: Path) -> str | None:
    with suppress(ScreensrError), VideoReader(path) as reader:
        return {k.lower(): tag for k, tag in reader.stream.metadata.items()}.get(_SIGNATURE_TAG)
    return None


def _video_packets(
    segments: Iterable[tuple[Path, Fraction]], stream: VideoStream
) -> Iterator[_Timed]:
    for path, start in segments:
        with VideoReader(path) as segment:
            offset = round(start / segment.time_base)
            for packet in segment.packets():
                packet.pts = packet.dts = (packet.pts or 0) + offset
                packet.stream = stream
                yield float(packet.pts * segment.time_base), True, packet
            if segment.damaged:
                raise ScreensrError(f"{path}: damaged; delete it and run again with `resume`")


def _other_packets(reader: VideoReader, span: Span) -> Iterator[_Timed]:
    for packet in reader.packets():
        if packet.stream.type != "video":
            yield (packet.pts or 0) * float(packet.time_base) - float(span.origin), False, packet
