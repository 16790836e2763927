"""Frame numbers: the time of every frame of a file, and where decoding can start."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Frame
from screensr.video.clock import TICK
from screensr.video.reader import VideoReader

_ONE_FRAME_A_PACKET = {"h264", "hevc", "vp8", "vp9", "av1", "ffv1", "prores", "mjpeg", "rawvideo"}
_FINEST_CLOCK = 2**24


@dataclass(frozen=True, eq=False)
class FrameIndex:
    ticks: NDArray[np.int64]
    """Each frame's time, rising, in units of `time_base`."""
    time_base: Fraction
    keys: NDArray[np.intp]
    """The frames that decoding can start from. Only frame 0, if the file's times are unsound."""
    damaged: bool

    def __len__(self) -> int:
        return len(self.ticks)

    def time(self, number: int) -> Fraction:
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

    def read(self, reader: VideoReader, first: int) -> Iterator[Frame]:
        """The frames from the one numbered `first` on."""
        key = self.key_before(first)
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
    ticks = np.fromiter((round(frame.time * clock) for frame in reader.frames()), np.int64)
    return FrameIndex(ticks, Fraction(1, clock), np.zeros(1, np.intp), reader.damaged)


def _from_packets(reader: VideoReader) -> FrameIndex | None:
    codec = reader.stream.codec_context.codec.canonical_name
    if codec not in _ONE_FRAME_A_PACKET or reader.container.format.name == "avi":
        return None
    stamps, keys = [], []
    for packet in reader.packets():
        if packet.stream.index != reader.stream.index or _is_hidden(packet, codec):
            continue
        if packet.pts is None or packet.is_corrupt:
            return None
        stamps.append(packet.pts)
        if packet.is_keyframe:
            keys.append(packet.pts)
    if not stamps:
        return None
    stored, ticks = np.array(stamps, np.int64), np.sort(np.array(stamps, np.int64))
    # Decoders reorder at most 16 frames; anything more is a clock that jumped back.
    in_order = np.abs(ticks.searchsorted(stored) - np.arange(len(stored))).max() <= 16
    if not in_order or (np.diff(ticks) < float(TICK / reader.time_base)).any():
        return None
    reader.rewind()
    first = next(reader.pictures(), None)
    if first is None or first.pts != ticks[0]:
        return None
    starts = np.union1d(ticks.searchsorted(keys), [0])
    return FrameIndex(ticks, reader.time_base, starts, reader.damaged)


def _is_hidden(packet: av.Packet[Any], codec: str) -> bool:
    """Trimmed off by an edit list, or a VP8 reference frame whose show bit is clear."""
    return packet.is_discard or (codec == "vp8" and not memoryview(packet)[0] & 0x10)
