"""The one video writer."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
from av.container import OutputContainer
from av.video.stream import VideoStream

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.core.frame import Frame
from screensr.video.convert import to_av
from screensr.video.encoding import Encoding
from screensr.video.spherical import Sphere, tag_mp4

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
_HIGHEST_RATE = 120


class Track(NamedTuple):
    """What a video stream has besides its frames."""

    time_base: Fraction = Fraction(1, 30)
    rate: Fraction = Fraction(30)
    pixel_aspect: Fraction = Fraction(1)
    sphere: Sphere | None = None


def container_for(path: Path) -> str:
    if path.suffix.lower() not in CONTAINERS:
        raise ScreensrError(f"{path}: a video's name must end in one of {', '.join(CONTAINERS)}")
    return CONTAINERS[path.suffix.lower()]


@contextmanager
def open_output(
    target: Path | None,
    container: str,
    options: dict[str, str] | None = None,
    sphere: Sphere | None = None,
) -> Iterator[OutputContainer]:
    """A file, or standard output for None. Times are stored as given, even slightly negative."""
    url = "pipe:1" if target is None else f"file:{target}"
    options = {"avoid_negative_ts": "disabled"} | (options or {})
    output = av.open(url, "w", container, container_options=options)
    try:
        yield output
    except BaseException:
        with suppress(av.FFmpegError):
            output.close()
        raise
    output.close()
    if sphere and target and container == "mp4":
        tag_mp4(target, sphere)


def tag_for_apple(stream: VideoStream) -> None:
    """QuickTime plays H.265 only under this tag."""
    is_mp4 = stream.container.format.name in ("mp4", "mov")
    if is_mp4 and stream.codec_context.codec.canonical_name == "hevc":
        stream.codec_context.codec_tag = "hvc1"


class VideoEncoder:
    """A video stream in an open container."""

    def __init__(
        self,
        output: OutputContainer,
        like: Frame,
        encoding: Encoding,
        track: Track,
        threads: int = 0,
    ) -> None:
        # Encoders pick their level from the rate, and players refuse levels that are too high.
        stream = output.add_stream(encoding.encoder, min(track.rate, Fraction(_HIGHEST_RATE)))
        assert isinstance(stream, VideoStream)
        encoding.configure(stream.codec_context, like, track.time_base)
        stream.time_base = track.time_base
        stream.codec_context.sample_aspect_ratio = track.pixel_aspect
        stream.codec_context.thread_count = threads
        stream.codec_context.thread_type = "SLICE" if "tune" in encoding.options else "AUTO"
        tag_for_apple(stream)
        try:
            stream.codec_context.open()
        except av.FFmpegError:
            raise ValueError(f"{encoding.encoder} cannot encode pictures of {like.size}") from None
        self._output, self._stream, self._time_base = output, stream, track.time_base
        self._last: tuple[Frame, av.VideoFrame] | None = None
        self._durations: dict[int | None, int] = {}

    @property
    def started(self) -> bool:
        return self._last is not None

    def write(self, frame: Frame) -> None:
        if frame.size != (self._stream.width, self._stream.height):
            raise ValueError("the source changes size in mid-stream")
        if self._last is None or self._last[0].y is not frame.y or self._last[0].u is not frame.u:
            self._last = frame, to_av(frame)
        picture = self._last[1]
        picture.pts, picture.time_base = round(frame.time / self._time_base), self._time_base
        self._durations[picture.pts] = max(1, round(frame.duration / self._time_base))
        self._mux(picture)

    def finish(self) -> None:
        self._mux(None)

    def _mux(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._durations.pop(packet.pts, 0)
            self._output.mux(packet)


@contextmanager
def video_file(
    path: Path, encoding: Encoding, track: Track, threads: int = 0
) -> Iterator[Callable[[Frame], None]]:
    """Yields a function that takes frames of one size. The file appears only when complete."""
    container = container_for(path)
    encoder: VideoEncoder | None = None

    def write(frame: Frame) -> None:
        nonlocal encoder
        with as_user_error(path, av.FFmpegError, ValueError):
            encoder = encoder or VideoEncoder(output, frame, encoding, track, threads)
            encoder.write(frame)

    with (
        atomic(path) as draft,
        as_user_error(path, av.FFmpegError),
        open_output(draft, container, sphere=track.sphere) as output,
    ):
        yield write
        if encoder is None:
            raise ScreensrError(f"{path}: there is no frame to write")
        encoder.finish()


def write_video(
    path: Path, frames: Iterable[Frame], encoding: Encoding, track: Track, threads: int = 0
) -> None:
    with video_file(path, encoding, track, threads) as write:
        for frame in frames:
            write(frame)
