"""Enlarging a stream as it arrives: each frame leaves before the next is needed."""

import itertools
import logging
import math
import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.jobs.corrections import CorrectionLog
from screensr.jobs.frames import Enlarger
from screensr.jobs.options import Options
from screensr.jobs.workers import Progress
from screensr.video.clock import TICK
from screensr.video.excerpt import cropped
from screensr.video.join import check_container, defragment
from screensr.video.mp4 import add_boxes
from screensr.video.passthrough import PassthroughStreams, Span
from screensr.video.reader import VideoReader, warn_of_damage
from screensr.video.source import Source
from screensr.video.writer import Track, VideoEncoder, container_for, open_output

STDOUT = Path("-")

_AT_ONCE = {"flush_packets": "1", "max_interleave_delta": "1"}
# Together these hold back less than a second.
_FLUSHED = {"flush_packets": "1", "max_interleave_delta": "400000"}
_FRAGMENTS = {"movflags": "+delay_moov+default_base_moof", "frag_duration": "400000"}
_CLUSTERS = {"cluster_time_limit": "400"}
_SOUND_WAIT = Fraction(3, 4)
_FINEST_CLOCK = 90_000

log = logging.getLogger(__name__)


def upscale_stream(
    source: Source, target: Path, options: Options, progress: Progress, stop: threading.Event
) -> None:
    """Until the source ends or `stop` is set.

    A live source cannot be read again, so whatever ends the job, its file keeps what was written.
    """
    container = options.pipe_format if target == STDOUT else container_for(target)
    options.encoding(target, live=True)  # A codec that cannot be live is refused before reading.
    with VideoReader(source, keep_depth=options.keeps_depth(target), stop=stop) as reader:
        stream = _Stream(reader, target, container, options)
        if target == STDOUT:
            stream.write(None, _AT_ONCE, progress)
        elif isinstance(source, Path):
            with atomic(target) as draft:
                stream.write(draft, {}, progress)
                stream.tag(draft)
            stream.save_log()
        else:
            _record(stream, target, progress)
    if reader.damaged and not stop.is_set():
        warn_of_damage(source)


class _Stream:
    """A source whose first frame has been read and enlarged."""

    def __init__(self, reader: VideoReader, target: Path, container: str, options: Options) -> None:
        self._reader, self._target, self.container = reader, target, container
        self._packets: deque[av.Packet[Any]] = deque()
        self._late: set[int] = set()
        self.written = 0
        source, decoded = reader.source, reader.frames(others=self._packets.append)
        frames = (cropped(frame, options.crop, source) for frame in decoded)
        first = next(frames)
        options = options.for_video(reader)
        options.warn_of_lost_depth(reader, target)
        clock = min(math.lcm(reader.time_base.denominator, TICK.denominator), _FINEST_CLOCK)
        self.track = options.track(Track.of(reader, Fraction(1, clock), reader.rate))
        self._span, self._log = Span(reader.origin(first.time)), CorrectionLog(options)
        size = options.output_size(first.size, source, self.track.sphere)
        enlarge = Enlarger(options, first, first.size, size, self.track.sphere)
        self._large = enlarge(itertools.chain([first], frames), live=True)
        self._first = next(self._large)
        self._encoding = options.encoding(target, first.depth, live=True)
        if options.bitrate:
            self._encoding = self._encoding.capped(options.bitrate, options.bitrate)
        check_container(reader, target, self._encoding.encoder, container)

    def wait_for_sound(self) -> None:
        """A fragmented MP4 plays only once every track has begun, so note those that are late."""
        ahead, self._late = [self._first], {s.index for s in self._reader.container.streams.audio}
        while True:
            self._late -= {packet.stream_index for packet in self._packets}
            is_waiting = self._late and ahead[-1].time < self._first.time + _SOUND_WAIT
            if not is_waiting or (frame := next(self._large, None)) is None:
                break
            ahead.append(frame)
        self._large = itertools.chain(ahead[1:], self._large)

    def write(self, path: Path | None, muxing: dict[str, str], progress: Progress) -> None:
        """To a file, or for None to standard output."""
        origin = self._span.origin
        with (
            as_user_error(self._target if path else "standard output", av.FFmpegError, ValueError),
            open_output(path, self.container, muxing) as output,
        ):
            encoder = VideoEncoder(output, self._first, self._encoding, self.track)
            others = PassthroughStreams(self._reader.container, output, self._span, self._late)
            try:
                for frame in self._log.watch(itertools.chain([self._first], self._large), -origin):
                    while self._packets:
                        others.take(self._packets.popleft())
                    encoder.write(replace(frame, time=frame.time - origin))
                    self.written += 1
                    if path is None:  # A pipe has no place beside it for a log.
                        for line in self._log.take_lines():
                            log.info(line)
                    progress(self.written, None)
            finally:
                while self._packets:
                    others.take(self._packets.popleft())
                encoder.finish()
                others.finish()

    def tag(self, path: Path) -> None:
        if self.container in ("mp4", "mov") and (boxes := self.track.boxes()):
            add_boxes(path, boxes)

    def save_log(self) -> None:
        self._log.save_beside(self._target)


def _record(stream: _Stream, target: Path, progress: Progress) -> None:
    """Straight into `target`, in pieces, so that the file plays even after a kill."""
    is_mp4 = stream.container in ("mp4", "mov")
    if is_mp4:
        stream.wait_for_sound()
    with as_user_error(target):
        target.unlink(missing_ok=True)
    try:
        stream.write(target, _FLUSHED | (_FRAGMENTS if is_mp4 else _CLUSTERS), progress)
    except ScreensrError as error:
        if stream.written:
            error.add_note("the frames before that were written")
        raise
    finally:
        if not stream.written:
            target.unlink(missing_ok=True)
        else:
            stream.save_log()
    if is_mp4:
        # Editors want one index. Without room for the copy, the fragments play as they are.
        with suppress(ScreensrError), VideoReader(target) as fragments:
            defragment(fragments, target, stream.track.boxes())
