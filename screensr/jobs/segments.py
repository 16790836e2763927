"""Enlarging a video in segments: the one mechanism behind resuming, many cores and clusters."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import is_image
from screensr.core.frame import Frame, Size
from screensr.core.threads import prefetch
from screensr.correction.log import Log, load_log, log_path, replace_log
from screensr.jobs.frames import Enlarger
from screensr.jobs.options import Options
from screensr.jobs.workers import Progress, Workers
from screensr.video.encoding import Encoding
from screensr.video.excerpt import Excerpt
from screensr.video.index import FrameIndex
from screensr.video.indexed import IndexedVideo
from screensr.video.join import join
from screensr.video.reader import VideoReader, warn_of_damage
from screensr.video.writer import video_file

SEGMENT_SECONDS = 15
_TASKS_PER_WORKER = 4
_PIXELS_QUEUED = 12 * 1920 * 1080

type Segment = range
"""The numbers of its frames in the source."""


class Task(NamedTuple):
    """All that a worker needs to write some consecutive segments into `folder`."""

    source: Path
    index: FrameIndex
    options: Options
    size: Size
    encoding: Encoding
    folder: Path
    segments: Sequence[Segment] = ()

    def path(self, segment: Segment) -> Path:
        return self.folder / f"{segment.start:09}.mp4"


def output_size(excerpt: Excerpt, options: Options) -> Size:
    source = excerpt.video.path
    return options.geometry.output_size(excerpt.size, source, picture=is_image(source))


def upscale_in_segments(
    excerpt: Excerpt,
    target: Path,
    options: Options,
    folder: Path,
    signature: str,
    workers: Workers,
    progress: Progress,
) -> None:
    """Write the segments that `folder` lacks, and join them all into `target`."""
    video, size, segments = excerpt.video, output_size(excerpt, options), _cut(excerpt)
    assert video.reader
    job = Task(
        video.path.absolute(),
        video.index,
        options,
        size,
        options.encoding(target),
        folder.absolute(),
    )
    tasks = _divide(job, segments, 1 if workers.inline else workers.slots() * _TASKS_PER_WORKER)
    total, damaged = len(excerpt.numbers), video.index.damaged
    done = total - sum(len(segment) for task in tasks for segment in task.segments)
    progress(done, total)
    if workers.inline or (len(tasks) == 1 and workers.ray is None):
        count = itertools.count(done + 1)
        for task in tasks:
            _write(task, excerpt, workers.threads, lambda: progress(next(count), total))
    else:
        for position, met_damage in workers.run(run_task, tasks):
            damaged |= met_damage
            done += sum(map(len, tasks[position].segments))
            progress(done, total)
    parts = [(job.path(s), excerpt.time(s.start)) for s in segments if job.path(s).stat().st_size]
    if not parts:
        raise ScreensrError(f"{video.path}: no frame in that stretch can be decoded")
    logs = [load_log(log_path(path)) for path, _ in parts] if options.correction else []
    join(parts, video.reader, excerpt.span, target, folder, signature)
    replace_log(target, Log(changes=[c for log in logs for c in log.changes]) if logs else None)
    if damaged or video.reader.damaged:
        warn_of_damage(video.path)


def _cut(excerpt: Excerpt) -> list[Segment]:
    index, cuts = excerpt.video.index, [excerpt.numbers.start]
    while cuts[-1] < (stop := excerpt.numbers.stop):
        cuts.append(min(stop, index.count_before(index.time(cuts[-1]) + SEGMENT_SECONDS)))
    return [range(*pair) for pair in itertools.pairwise(cuts)]


def _divide(job: Task, segments: Sequence[Segment], shares: int) -> list[Task]:
    """The missing segments as about `shares` tasks. A longer task decodes and loads less."""
    missing = [segment for segment in segments if not job.path(segment).exists()]
    longest = math.ceil(len(missing) / shares)
    runs: list[list[Segment]] = []
    for segment in missing:
        if runs and runs[-1][-1].stop == segment.start and len(runs[-1]) < longest:
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return [job._replace(segments=run) for run in runs]


def run_task(task: Task, threads: int) -> bool:
    """In a worker. Returns whether damage was met in the source."""
    options, reader = task.options, VideoReader(task.source, Workers(threads=threads).decoders)
    video = IndexedVideo(task.source, index=task.index, reader=reader)
    with Excerpt(video, options.crop, options.start, options.end) as excerpt:
        _write(task, excerpt, threads, lambda: None)
    return reader.damaged


def _write(task: Task, excerpt: Excerpt, threads: int, on_frame: Callable[[], None]) -> None:
    """A task that is run again, after its worker's death, skips the segments that are there."""
    segments = list(itertools.dropwhile(lambda s: task.path(s).exists(), task.segments))
    track = excerpt.video.track._replace(sphere=task.options.sphere(excerpt.video.track.sphere))
    enlarge = Enlarger(task.options, excerpt.first, task.size, track.sphere, threads)

    def enlarged() -> Iterator[tuple[Segment, Frame]]:
        for segment in segments:
            yield from ((segment, frame) for frame in enlarge(excerpt.read(segment)))

    depth = max(2, _PIXELS_QUEUED // (task.size.width * task.size.height))
    with closing(prefetch(enlarged(), depth)) as large:
        for segment, pairs in itertools.groupby(large, itemgetter(0)):
            path, zero, log = task.path(segment), excerpt.time(segment.start), Log()
            with video_file(path, task.encoding, track, threads) as write:
                for frame in log.watch(frame for _, frame in pairs):
                    write(replace(frame, time=frame.time - zero))
                    on_frame()
                if task.options.correction:  # Before its segment counts as done.
                    log.save(log_path(path))
    for segment in segments:  # One whose frames were all too damaged to decode is left empty.
        with as_user_error(task.folder):
            task.path(segment).touch()
