"""The one video reader."""

import itertools
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.sidedata.sidedata import Type
from av.stream import Disposition
from av.video.stream import VideoStream

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Frame, Size
from screensr.video.clock import Clock
from screensr.video.convert import from_av
from screensr.video.limits import MAX_PIXELS, check_size
from screensr.video.source import Source, open_input
from screensr.video.spherical import Sphere, read_sphere

# Recorders round their stated duration, so only a larger gap means that frames are missing.
_DURATION_SLACK = Fraction(1, 2)

log = logging.getLogger(__name__)


def warn_of_damage(source: object) -> None:
    log.warning(f"{source}: cut off or damaged; every frame that could be read is in the result")


class VideoReader:
    """Upright frames with their times, in presentation order.

    `damaged` turns true once reading has met bytes that it had to skip, or an early end.
    `pixel_aspect` and `sphere` hold once a frame has been read.
    """

    def __init__(self, source: Source, threads: int = 0) -> None:
        self.source = source
        self.damaged = False
        self._threads = threads
        self._open()

    def _open(self) -> None:
        self.container = open_input(self.source)
        try:
            self.stream = self._choose_stream()
        except ScreensrError:
            self.container.close()
            raise
        live = isinstance(self.source, str)
        self.stream.codec_context.thread_type = "SLICE" if live else "AUTO"
        self.stream.codec_context.thread_count = self._threads
        self.stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}
        self.time_base = Fraction(self.stream.time_base or Fraction(1, 90_000))
        self.rate = Fraction(self.stream.guessed_rate or self.stream.average_rate or 30)
        self.pixel_aspect = Fraction(self.stream.sample_aspect_ratio or 1)
        self.start_time = Fraction(self.container.start_time or 0, av.time_base)
        self.end_time = self._stated_end()
        self._has_free_clock = self.container.format.name in ("mpegts", "mpeg")
        self._is_at_start = True
        self.sphere: Sphere | None = None
        self._turn: tuple[bool, int, int] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.container.close()

    def _choose_stream(self) -> VideoStream:
        videos = [
            stream
            for stream in self.container.streams.video
            if Disposition.attached_pic not in stream.disposition
        ]
        if not videos:
            raise ScreensrError(f"{self.source}: holds no video")
        decodable = [stream for stream in videos if stream.codec_context is not None]
        if not decodable:
            raise ScreensrError(f"{self.source}: its video codec is not supported")
        stream = max(decodable, key=lambda video: video.width * video.height)
        check_size(self.source, Size(stream.width, stream.height))
        return stream

    def _stated_end(self) -> Fraction | None:
        """Where the file says that it ends, if it says so."""
        if not self.container.duration:
            return None
        duration = Fraction(self.container.duration, av.time_base)
        # Matroska's duration counts from zero, and the others' from the first packet.
        return duration if "matroska" in self.container.format.name else self.start_time + duration

    def origin(self, first: Fraction) -> Fraction:
        """The time that becomes an output's zero, given the first frame's. A broadcast stream's
        clock starts anywhere; other files' times are kept as they are, unless they are negative."""
        return min(first, self.start_time if self._has_free_clock else Fraction(0))

    def packets(self) -> Iterator[av.Packet[Any]]:
        """Every stream's packets from the current position, as far as they can be read."""
        reached, self._is_at_start = None, False
        try:
            for packet in self.container.demux():
                if not packet.size:
                    continue
                self.damaged |= packet.is_corrupt
                if packet.pts is not None:
                    end = float(packet.time_base) * (packet.pts + (packet.duration or 0))
                    reached = max(reached or end, end)
                yield packet
        except (av.FFmpegError, IndexError) as error:
            if isinstance(error, av.ExitError | TimeoutError):
                raise ScreensrError(f"{self.source}: the stream stopped answering") from error
            self.damaged = True
        if isinstance(self.source, Path) and reached is not None and self.end_time is not None:
            self.damaged |= reached < self.end_time - _DURATION_SLACK

    def pictures(
        self, others: Callable[[av.Packet[Any]], None] | None = None
    ) -> Iterator[av.VideoFrame]:
        """Decode from the current position, handing other streams' packets to `others`."""
        for packet in itertools.chain(self.packets(), [None]):
            if packet is not None and packet.stream.index != self.stream.index:
                if others:
                    others(packet)
                continue
            try:
                yield from self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                self.damaged = True

    def frames(
        self,
        start: Fraction | None = None,
        others: Callable[[av.Packet[Any]], None] | None = None,
        wanted: Callable[[Fraction], bool] = lambda time: True,
    ) -> Iterator[Frame]:
        """All frames, or those from a key frame at or before the time `start`.

        Missing, repeated and backward times are mended so that times always rise. The mended
        ones depend on where reading began: `FrameIndex` knows when a file may be sought in.
        """
        clock = Clock()
        for picture in self.pictures(others) if start is None else self._pictures_from(start):
            stamp, ticks = self._stamp(picture), picture.duration
            duration = ticks * self.time_base if ticks > 0 else 1 / self.rate
            time = clock.mend(None if stamp is None else stamp * self.time_base, duration)
            if wanted(time):
                yield replace(self._upright(picture), time=time, duration=duration)
        if not clock.started:
            raise ScreensrError(f"{self.source}: no frame of it can be decoded")

    def _pictures_from(self, start: Fraction) -> Iterator[av.VideoFrame]:
        """Seeking can land late or fail, so check where it did and go further back if need be."""
        damaged = self.damaged
        for lead in (0, 2, 20):
            if start - lead <= self.start_time:
                break
            self._is_at_start = False
            try:
                self.container.seek(int((start - lead) / self.time_base), stream=self.stream)
            except av.FFmpegError:
                break
            pictures = self.pictures()
            first = next(pictures, None)
            self.damaged = damaged
            stamp = self._stamp(first) if first and first.key_frame else None
            if first and stamp is not None and stamp * self.time_base <= start:
                return itertools.chain([first], pictures)
        self.rewind()
        return self.pictures()

    def rewind(self) -> None:
        if not self._is_at_start:
            self.container.close()
            self._open()

    def _stamp(self, picture: av.VideoFrame) -> int | None:
        """AVI stores no presentation times; those that FFmpeg makes up for it are out of order."""
        return picture.dts if self.container.format.name == "avi" else picture.pts

    def _upright(self, picture: av.VideoFrame) -> Frame:
        check_size(self.source, Size(picture.width, picture.height))
        with as_user_error(self.source, av.FFmpegError):
            frame = from_av(picture)
        if self._turn is None:
            self._turn, self.sphere = _display_turn(picture), read_sphere(picture)
            if self._turn[0]:
                self.pixel_aspect = 1 / self.pixel_aspect
        swap, down, across = self._turn
        if self._turn == (False, 1, 1):
            return frame
        return frame.with_planes(
            np.ascontiguousarray((plane.T if swap else plane)[::down, ::across])
            for plane in frame.planes
        )


def _display_turn(picture: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether the display matrix swaps the axes, and the direction of each afterwards."""
    matrix = picture.side_data.get(Type.DISPLAYMATRIX)
    if matrix is None:
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    swap = abs(b) > abs(a)
    down, across = (b, c) if swap else (d, a)
    return swap, -1 if down < 0 else 1, -1 if across < 0 else 1
