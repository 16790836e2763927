"""The one video reader."""

import errno
import itertools
import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, Self

import av
from av.stream import Disposition
from av.video.stream import VideoStream

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Frame, Size
from screensr.video.clock import Clock
from screensr.video.deinterlace import deinterlaced
from screensr.video.limits import MAX_PIXELS, check_size
from screensr.video.sidedata import SideData
from screensr.video.source import FileInput, Source, open_input
from screensr.video.spherical import Sphere, read_sphere
from screensr.video.upright import Upright

# Recorders round their stated duration, so only a larger gap means that frames are missing.
_DURATION_SLACK = Fraction(1, 2)
_LONGEST_STILL = 6 * 3600
_LATEST_START = 1

log = logging.getLogger(__name__)


def warn_of_damage(source: object) -> None:
    log.warning(f"{source}: cut off or damaged; every frame that could be read is in the result")


class VideoReader:
    """Upright, progressive frames with their times, in presentation order. Close it when done.

    Args:
        threads: For the decoder; 0 leaves it to FFmpeg.
        keep_depth: Give 10-bit frames if the video has more than 8 bits.
        stop: Once it is set, a live stream ends, and reading a file raises `Cancelled`.

    Attributes:
        damaged: Whether reading has met bytes that it had to skip, or an early end.
        still_end: The seconds for which the last picture stays after its packet has ended. Known
            once the file has been read to its end.
        skip_before: A packet time. Earlier frames that no other is built on may be left out.
        pixel_aspect, sphere, side_data, depth, interlaced: Known once a frame has been read.
    """

    def __init__(
        self,
        source: Source,
        threads: int = 0,
        keep_depth: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        self.source, self._threads, self._keep_depth = source, threads, keep_depth
        self.damaged, self.interlaced, self.still_end = False, False, Fraction(0)
        self.sphere: Sphere | None = None
        self.side_data, self.depth = SideData(), 8
        self.skip_before: int | None = None
        self._upright: Upright | None = None
        self.input = open_input(source, stop)
        try:
            self._open()
        except BaseException:
            self.input.close(getattr(self, "container", None))
            raise
        self.time_base = _fraction(self.stream.time_base) or Fraction(1, 90_000)
        self.rate = _fraction(self.stream.guessed_rate or self.stream.average_rate) or Fraction(30)
        self.pixel_aspect = _fraction(self.stream.sample_aspect_ratio) or Fraction(1)
        self.start_time = Fraction(self.container.start_time or 0, av.time_base)
        self.end_time = self._stated_end()

    def _open(self) -> None:
        self.container = self.input.open()
        self.format = self.container.format.name.split(",")[0]
        self.stream = self._choose_stream()
        decoder = self.stream.codec_context
        decoder.thread_type = "SLICE" if isinstance(self.source, str) else "AUTO"
        decoder.thread_count = self._threads
        decoder.options = {"max_pixels": str(2 * MAX_PIXELS)}
        self._is_at_start = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.input.close(self.container)

    @property
    def file(self) -> FileInput:
        assert isinstance(self.input, FileInput)
        return self.input

    def _choose_stream(self) -> VideoStream:
        videos = [
            stream
            for stream in self.container.streams.video
            if Disposition.attached_pic not in stream.disposition
        ]
        if not videos:
            raise ScreensrError(f"{self.source}: holds no video")
        sizes = {s: Size(c.width, c.height) for s in videos if (c := s.codec_context) is not None}
        if not sizes:
            raise ScreensrError(f"{self.source}: its video codec is not supported")
        stream = max(sizes, key=lambda s: (sizes[s].width * sizes[s].height, s.frames != 1))
        check_size(self.source, sizes[stream])
        return stream

    def _stated_end(self) -> Fraction | None:
        """Where the file says that it ends, if it says so."""
        if not self.container.duration:
            return None
        duration = Fraction(self.container.duration, av.time_base)
        # Most durations count from the first packet. An FLV's may do either.
        from_zero = self.format in ("matroska", "nut") or (
            self.format == "flv" and duration > self.start_time
        )
        return duration if from_zero else self.start_time + duration

    def origin(self, first: Fraction) -> Fraction:
        """The time that becomes an output's zero, given the first frame's. A live stream's clock
        starts anywhere; other files' times are kept as they are, unless they are negative."""
        is_offset = self.format in ("mpegts", "mpeg") or self.start_time > _LATEST_START
        return min(first, self.start_time if is_offset else Fraction(0))

    def packets(self) -> Iterator[av.Packet[Any]]:
        """Every stream's packets from the current position, as far as they can be read."""
        self._is_at_start = False
        ends: dict[tuple[int, bool], float] = {}
        try:
            for packet in self.input.demux(self.container):
                if packet.pts is not None:
                    end = float(packet.time_base) * (packet.pts + (packet.duration or 0))
                    key = packet.stream_index, packet.size > 0
                    ends[key] = max(ends.get(key, end), end)
                if packet.size:
                    self.damaged |= packet.is_corrupt
                    yield packet
        except (av.ExitError, TimeoutError) as error:
            raise ScreensrError(f"{self.source}: the stream stopped answering") from error
        except (av.FFmpegError, OSError, OverflowError, IndexError) as error:
            if type(error) is OSError and error.errno != errno.EINVAL:
                raise ScreensrError(f"{self.source}: {error.strerror}") from error
            self.damaged = True
        if isinstance(self.input, FileInput) and (self.stream.index, True) in ends:
            self._account_for_end(ends)

    def _account_for_end(self, ends: dict[tuple[int, bool], float]) -> None:
        """A file that ends before its stated time was cut off, or stores a still screen as empty
        packets or as nothing. `ends` is by stream, and by whether the packets held anything."""
        shown, stated = ends[self.stream.index, True], self.end_time or 0
        until = ends.get((self.stream.index, False), shown)
        is_short = max(ends.values()) < stated - _DURATION_SLACK
        if self.format == "avi" and self.file.is_whole():
            until = float((self.stream.duration or 0) * self.time_base)
        elif is_short and stated - shown < _LONGEST_STILL and self.file.is_whole():
            until = float(stated)
        else:
            self.damaged |= is_short
        if 0 < until - shown < _LONGEST_STILL:
            self.still_end = round((until - shown) / self.time_base) * self.time_base

    def decode(self, packet: av.Packet[Any] | None) -> list[av.VideoFrame]:
        """None asks for the pictures that the decoder has held back."""
        decoder = self.stream.codec_context
        if self.skip_before is not None and packet is not None and decoder.name == "h264":
            is_unwanted = (packet.pts or 0) < self.skip_before and not self.interlaced
            decoder.skip_frame = "NONREF" if is_unwanted else "DEFAULT"
        try:
            return decoder.decode(packet)
        except av.FFmpegError:
            self.damaged = True
            return []

    def pictures(
        self, others: Callable[[av.Packet[Any]], None] | None = None
    ) -> Iterator[av.VideoFrame]:
        """Decode from the current position, handing other streams' packets to `others`."""
        try:
            for packet in self.packets():
                if packet.stream_index == self.stream.index:
                    yield from self.decode(packet)
                elif others:
                    others(packet)
        except ScreensrError:
            yield from self.decode(None)
            raise
        yield from self.decode(None)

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
        pictures = self.pictures(others) if start is None else self._pictures_from(start)
        with as_user_error(self.source, av.FFmpegError):
            for picture in deinterlaced(map(self._note_fields, pictures)):
                stamp, ticks = self._stamp(picture), picture.duration
                duration = ticks * self.time_base if ticks > 0 else 1 / self.rate
                time = clock.mend(None if stamp is None else stamp * self.time_base, duration)
                if wanted(time):
                    yield replace(self.to_frame(picture), time=time, duration=duration)
        if clock.started:
            return
        self.input.check_not_stopped()
        if self.source == "-" and self.format == "mov":
            raise ScreensrError(
                "-: an MP4 with its index at the end cannot be read from a pipe; give its name"
            )
        raise ScreensrError(f"{self.source}: no frame of it can be decoded")

    def _note_fields(self, picture: av.VideoFrame) -> av.VideoFrame:
        self.interlaced |= picture.interlaced_frame
        return picture

    def _pictures_from(self, start: Fraction) -> Iterator[av.VideoFrame]:
        """Seeking can land late or fail, so check where it did and go further back if need be."""
        damaged = self.damaged
        for lead in (0, 2, 20):
            if start - lead <= self.start_time:
                break
            self._is_at_start = False
            try:
                self.container.seek(int((start - lead) / self.time_base), stream=self.stream)
            except av.FFmpegError, OSError:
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
        return picture.dts if self.format == "avi" else picture.pts

    def to_frame(self, picture: av.VideoFrame) -> Frame:
        """Without its time. The first picture that it is given must be the video's first."""
        check_size(self.source, Size(picture.width, picture.height))
        if self._upright is None:
            self.sphere, self.side_data = read_sphere(picture), SideData.of(picture)
            self.depth = 10 if picture.format.components[0].bits > 8 else 8
            cropping = self.stream.codec_context.coded_side_data.get("frame_cropping")
            self._upright = Upright(picture, cropping, self.depth if self._keep_depth else 8)
            if self._upright.swaps_axes:
                self.pixel_aspect = 1 / self.pixel_aspect
        with as_user_error(self.source, av.FFmpegError):
            return self._upright(picture)


def _fraction(value: av.AVRational | None) -> Fraction:
    return Fraction(value.numerator, value.denominator) if value else Fraction(0)
