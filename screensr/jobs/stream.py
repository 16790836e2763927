"""Enlarging a stream as it arrives: each frame leaves before the next is needed."""

import itertools
import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.core.frame import Frame
from screensr.correction.log import Log, replace_log
from screensr.jobs.frames import Enlarger
from screensr.jobs.options import Options
from screensr.jobs.workers import Progress
from screensr.video.clock import TICK
from screensr.video.convert import blank
from screensr.video.excerpt import cropped
from screensr.video.passthrough import PassthroughStreams, Span
from screensr.video.reader import VideoReader, warn_of_damage
from screensr.video.source import Source
from screensr.video.writer import Track, VideoEncoder, container_for, open_output

STDOUT = Path("-")
_AT_ONCE = {"flush_packets": "1", "max_interleave_delta": "1"}

log = logging.getLogger(__name__)


def upscale_stream(source: Source, path: Path, options: Options, progress: Progress) -> None:
    """A stream cannot be read again, so Ctrl-C or a broken input ends the file and keeps it."""
    if options.start is not None or options.end is not None:
        raise ScreensrError("`start` and `end` need a file as input and as output, not `realtime`")
    target = None if path == STDOUT else path
    container = options.pipe_format if target is None else container_for(target)
    encoding = options.encoding(path, live=True)
    early: list[av.Packet[Any]] = []
    corrections = Log()
    fault: BaseException | None = None
    with ExitStack() as stack:
        reader = stack.enter_context(VideoReader(source))
        take = early.append
        frames = (cropped(f, options.crop, source) for f in reader.frames(others=lambda p: take(p)))
        first = next(frames)
        size = options.geometry.output_size(first.size, source)
        sphere = options.sphere(reader.sphere)
        draft = target and stack.enter_context(atomic(target))
        stack.enter_context(as_user_error(target or "standard output", av.FFmpegError, ValueError))
        output = stack.enter_context(
            open_output(draft, container, {} if target else _AT_ONCE, sphere)
        )
        clock = Fraction(1, math.lcm(reader.time_base.denominator, TICK.denominator))
        track = Track(clock, reader.rate, reader.pixel_aspect)
        encoder = VideoEncoder(output, blank(size.even(), first.color), encoding, track)
        span = Span(reader.origin(first.time))
        companions = PassthroughStreams(reader.container, output, span)
        take = companions.take
        for packet in early:
            take(packet)
        try:
            stream: Iterator[Frame] = itertools.chain([first], frames)
            large = Enlarger(options, first, size, sphere)(stream, live=True)
            for count, frame in enumerate(corrections.watch(large, -span.origin), 1):
                encoder.write(replace(frame, time=frame.time - span.origin))
                while target is None and corrections.changes:  # A pipe has no place beside it.
                    log.info(corrections.changes.pop(0).model_dump_json(exclude={"end", "moves"}))
                progress(count, None)
        except (KeyboardInterrupt, ScreensrError) as error:
            if isinstance(source, Path) or not encoder.started:
                raise
            fault = error
        encoder.finish()
        companions.finish()
    if target:
        replace_log(target, corrections if options.correction else None)
    if isinstance(fault, ScreensrError):
        raise ScreensrError(f"{fault}; the frames before that were written") from fault
    if reader.damaged:
        warn_of_damage(source)
