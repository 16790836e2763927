"""Joining encoded segments, with the source's other streams, without encoding them again."""

import heapq
import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from operator import itemgetter
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.video.stream import VideoStream

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.video.mp4 import add_boxes, hide_box
from screensr.video.passthrough import PassthroughStreams, Span, names_of
from screensr.video.reader import VideoReader
from screensr.video.writer import Track, container_for, open_output, tag_for_apple

_TAG = "handler_name"
"""Free text that every container keeps."""
_CODECS = {"webm": ("vp9", "av1"), "mov": ("h264", "hevc")}
"""Of the containers that do not take them all."""

log = logging.getLogger(__name__)

type _Timed = tuple[float, bool, av.Packet[Any]]


def check_container(reader: VideoReader, target: Path, encoder: str, container: str) -> None:
    """Find out before the work, not after it, whether the container takes every stream."""
    with (
        as_user_error(target, ValueError, av.FFmpegError),
        av.open(io.BytesIO(), "w", container) as output,
    ):
        codec = av.Codec(encoder, "w").canonical_name
        if codec not in _CODECS.get(container, (codec,)):
            raise ScreensrError(f"{target}: cannot hold {codec}; change `codec` or the suffix")
        for index in PassthroughStreams(reader.container, output, Span()).dropped:
            log.warning(
                f"{reader.source}: its track {index} is left out; no decoder knows its sound"
            )


@contextmanager
def _muxer(
    target: Path, draft: Path, template: VideoReader, boxes: bytes
) -> Iterator[tuple[OutputContainer, VideoStream]]:
    """An output whose video stream is like that of `template`. An MP4's index comes first, unless
    `boxes` must be added to it."""
    container, options = container_for(target), {}
    if container in ("mp4", "mov"):
        options = {"movie_timescale": "90000", "movflags": "+prefer_icc"}
        if not boxes:  # FFmpeg counts a sphere as unofficial.
            options |= {"movflags": "+prefer_icc+faststart", "strict": "unofficial"}
    with as_user_error(target, av.FFmpegError, ValueError):
        with open_output(draft, container, options) as output:
            stream = output.add_stream_from_template(template.stream, opaque=True)
            tag_for_apple(stream)
            yield output, stream
        if options:
            # FFmpeg adds Apple's form of a sphere, and reads that in place of its pose and bounds.
            hide_box(draft, b"vexu")
        if options and boxes:
            add_boxes(draft, boxes)


def join(
    segments: Sequence[tuple[Path, Fraction]],
    original: VideoReader,
    span: Span,
    track: Track,
    target: Path,
    tag: str,
) -> None:
    """`segments` are files in one folder, each with the time in the output at which its own time
    zero falls. `read_tag` gives `tag` back."""
    # FFmpeg carries the segments' other metadata over, but writes no sphere into a MOV.
    boxes = track.view_boxes() if container_for(target) == "mov" else b""
    with atomic(target, segments[0][0].parent) as draft:
        with (
            VideoReader(segments[0][0], threads=1) as first,
            _muxer(target, draft, first, boxes) as (output, stream),
        ):
            stream.metadata.update(names_of(original.stream) | {_TAG: tag})
            if len(original.container.streams) > 1:
                original.rewind()
            others = PassthroughStreams(original.container, output, span)
            packets = (
                _video_packets(segments, stream),
                _other_packets(original, span) if others else (),
            )
            for _, is_video, packet in heapq.merge(*packets, key=itemgetter(0)):
                original.input.check_not_stopped()
                if is_video:
                    output.mux(packet)
                else:
                    others.take(packet)
            others.finish()
        original.file.check_unchanged()


def defragment(fragments: VideoReader, target: Path, boxes: bytes) -> None:
    """Rewrite a fragmented MP4 or MOV as an ordinary one."""
    with atomic(target) as draft:
        with _muxer(target, draft, fragments, boxes) as (output, stream):
            others = PassthroughStreams(fragments.container, output, Span())
            for packet in fragments.packets():
                if packet.stream_index == fragments.stream.index:
                    packet.stream = stream
                    output.mux(packet)
                else:
                    others.take(packet)
            others.finish()
        fragments.close()  # Windows does not replace an open file.


def read_tag(path: Path) -> str:
    with VideoReader(path) as reader:
        return {key.lower(): tag for key, tag in reader.stream.metadata.items()}.get(_TAG, "")


def _video_packets(
    segments: Iterable[tuple[Path, Fraction]], stream: VideoStream
) -> Iterator[_Timed]:
    for path, start in segments:
        with VideoReader(path, threads=1) as segment:
            offset = round(start / segment.time_base)
            for packet in segment.packets():
                packet.pts = packet.dts = (packet.pts or 0) + offset
                packet.stream = stream
                yield float(packet.pts * segment.time_base), True, packet
            if segment.damaged:
                raise ScreensrError(f"{path}: damaged; delete it and run again with `resume`")


def _other_packets(reader: VideoReader, span: Span) -> Iterator[_Timed]:
    for packet in reader.packets():
        if packet.stream_index != reader.stream.index:
            yield (packet.pts or 0) * float(packet.time_base) - float(span.origin), False, packet
