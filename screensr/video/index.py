"""Frame numbers: the time of every frame of a file, and where decoding can start."""

import math
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Frame, Size
from screensr.video.clock import TICK
from screensr.video.reader import VideoReader

_ONE_FRAME_A_PACKET = {"h264", "hevc", "vp8", "vp9", "av1", "ffv1", "prores", "mjpeg", "rawvideo"}
_RESIZABLE = {"h264", "hevc", "vp8", "vp9", "av1"}
_KEYS_SAMPLED = 16
_FINEST_CLOCK = 2**24


@dataclass(frozen=True, eq=False)
class FrameIndex:
    ticks: NDArray[np.int64]
    """Each frame's time, rising, in units of `time_base`."""
    time_base: Fraction
    keys: NDArray[np.intp]
    """The frames that decoding can start from. Only frame 0, if the file's times are unsound."""
    damaged: bool
    last_duration: Fraction
    """How long the last frame stays, in seconds."""
    largest: Size
    """Of the frames, which may change their size."""
    is_of_packets: bool = False
    """Whether `ticks` are the packets' own times, none of them mended."""

    def __len__(self) -> int:
        return len(self.ticks)

    def time(self, number: int) -> Fraction:
        """When a frame appears. The number after the last gives the end."""
        if number == len(self):
            return self.time(-1) + self.last_duration
        return int(self.ticks[number]) * self.time_base

    def count_before(self, time: Fraction) -> int:
        tick = min(math.ceil(time / self.time_base), int(self.ticks[-1]) + 1)
        return int(self.ticks.searchsorted(tick))

    def number(self, time: Fraction) -> int:
        """Of the frame that has this time."""
        return int(self.ticks.searchsorted(round(time / self.time_base)))

    def key_before(self, number: int) -> int:
        return int(self.keys[self.keys.searchsorted(number, "right") - 1])

    @property
    def rate(self) -> Fraction:
        """The usual frames a second."""
        gaps = np.diff(self.ticks)
        if not len(gaps):
            return Fraction(30)
        usual = gaps[np.abs(gaps - np.quantile(gaps, 0.5, method="lower")) <= 1].mean()
        return Fraction(1 / (float(usual) * float(self.time_base))).limit_denominator(1001)

    @property
    def output_time_base(self) -> Fraction:
        """The finest unit, up to the file's own, in which MP4 can store how long each frame
        stays. It has 31 bits for that, and a still screen may stay for hours."""
        longest = max(int(np.diff(self.ticks).max(initial=0)) * self.time_base, self.last_duration)
        own = self.time_base.denominator
        clocks = (c for c in (own, 90_000) if c <= min(own, 1_000_000) and c * longest < 2**30)
        return Fraction(1, next(clocks, min(own, TICK.denominator)))

    def read(self, reader: VideoReader, first: int) -> Iterator[Frame]:
        """The frames from the one numbered `first` on."""
        key = self.key_before(max(0, first - reader.interlaced))  # Fields need their neighbours.
        if not key:
            reader.rewind()
        start = self.time(key) if key else None
        return reader.frames(start, wanted=lambda time: self.number(time) >= first)


def build_index(reader: VideoReader) -> FrameIndex:
    """From the packets alone where they can be trusted, which is far quicker than decoding."""
    if index := _from_packets(reader):
        return index
    reader.rewind()
    clock = min(math.lcm(reader.time_base.denominator, TICK.denominator), _FINEST_CLOCK)
    ticks, sizes = array("q"), {}
    for frame in reader.frames():
        ticks.append(round(frame.time * clock))
        sizes[frame.size] = frame.box.area
    return FrameIndex(
        np.asarray(ticks),
        Fraction(1, clock),
        np.zeros(1, np.intp),
        reader.damaged,
        frame.duration + reader.still_end,
        max(sizes, key=sizes.__getitem__),
    )


def _from_packets(reader: VideoReader) -> FrameIndex | None:
    codec = reader.stream.codec_context.codec.canonical_name
    if codec not in _ONE_FRAME_A_PACKET or reader.format == "avi":
        return None
    stamps, keys, sample = array("q"), array("q"), _KeyFrameSample()
    first: list[av.VideoFrame] = []
    last = (-math.inf, 0)
    for packet in reader.packets():
        if packet.stream_index != reader.stream.index:
            continue
        first = first or reader.decode(packet)
        if _is_hidden(packet, codec):
            continue
        if packet.pts is None or packet.is_corrupt:
            return None
        stamps.append(packet.pts)
        last = max(last, (packet.pts, packet.duration or 0))
        if packet.is_keyframe:
            keys.append(packet.pts)
            if codec in _RESIZABLE and len(keys) > 1:
                sample.add(packet)
    if not stamps:
        return None
    stored, ticks = np.asarray(stamps), np.sort(stamps)
    # Decoders reorder at most 16 frames; anything more is a clock that jumped back.
    in_order = np.abs(ticks.searchsorted(stored) - np.arange(len(stored))).max() <= 16
    if not in_order or (np.diff(ticks) < float(TICK / reader.time_base)).any():
        return None
    first = first or reader.decode(None)
    if not first or first[0].pts != ticks[0]:
        return None
    sizes = [reader.to_frame(first[0]).size, *sample.sizes(reader)]
    return FrameIndex(
        ticks,
        reader.time_base,
        np.union1d(ticks.searchsorted(keys), [0]).astype(np.intp),
        reader.damaged,
        (last[1] * reader.time_base if last[1] > 0 else 1 / reader.rate) + reader.still_end,
        max(sizes, key=math.prod),
        is_of_packets=True,
    )


class _KeyFrameSample:
    """Evenly spread key frames, which show whether a call's picture grew after its start."""

    def __init__(self) -> None:
        self._packets: list[av.Packet[Any]] = []
        self._announced: list[av.Packet[Any]] = []
        self._seen, self._step = 0, 1

    def add(self, packet: av.Packet[Any]) -> None:
        if packet.has_sidedata("new_extradata") and len(self._announced) < _KEYS_SAMPLED:
            self._announced.append(packet)
        elif self._seen % self._step == 0:
            self._packets.append(packet)
            if len(self._packets) > _KEYS_SAMPLED:
                self._packets, self._step = self._packets[::2], 2 * self._step
        self._seen += 1

    def sizes(self, reader: VideoReader) -> Iterator[Size]:
        decoder = reader.stream.codec_context
        for packet in self._packets + self._announced:
            decoder.flush_buffers()
            with suppress(av.FFmpegError):
                pictures = decoder.decode(packet) + decoder.decode(None)
                yield from (reader.to_frame(picture).size for picture in pictures)


def _is_hidden(packet: av.Packet[Any], codec: str) -> bool:
    """Trimmed off by an edit list, or a VP8 reference frame whose show bit is clear."""
    return packet.is_discard or (codec == "vp8" and not memoryview(packet)[0] & 0x10)
