"""The one video writer."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, Self

import av
from av.container import OutputContainer
from av.video.stream import VideoStream

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.core.frame import Frame, Size
from screensr.video.convert import to_av
from screensr.video.encoding import Encoding
from screensr.video.mp4 import add_boxes
from screensr.video.reader import VideoReader
from screensr.video.sidedata import SideData
from screensr.video.spherical import Sphere, stereo_box

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
_HIGHEST_RATE = 120
_MACROBLOCKS_A_SECOND = 2_073_600
"""Of H.264's level 5.2, the highest that common decoders take."""


class Track(NamedTuple):
    """What a video stream has besides its frames."""

    time_base: Fraction = Fraction(1, 30)
    rate: Fraction = Fraction(30)
    pixel_aspect: Fraction = Fraction(1)
    sphere: Sphere | None = None
    side_data: SideData = SideData()

    @classmethod
    def of(cls, reader: VideoReader, time_base: Fraction, rate: Fraction) -> Self:
        """Of a video from which a frame has been read."""
        return cls(time_base, rate, reader.pixel_aspect, reader.sphere, reader.side_data)

    def declared_rate(self, size: Size) -> Fraction:
        """Encoders pick their level from this rate. The frames keep their own times."""
        blocks = math.prod(size.rounded_up(16)) // 16**2
        return min(
            self.rate, Fraction(min(_HIGHEST_RATE, max(30, _MACROBLOCKS_A_SECOND // blocks)))
        )

    def view_boxes(self) -> bytes:
        """The MP4 boxes for a sphere and for two views."""
        return self.sphere.boxes() if self.sphere else stereo_box(self.side_data.stereo)

    def boxes(self) -> bytes:
        return self.view_boxes() + self.side_data.boxes()


def container_for(path: Path) -> str:
    if path.suffix.lower() not in CONTAINERS:
        raise ScreensrError(f"{path}: a video's name must end in one of {', '.join(CONTAINERS)}")
    return CONTAINERS[path.suffix.lower()]


@contextmanager
def open_output(
    target: Path | None, container: str, options: dict[str, str] | None = None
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
        encoding = encoding.with_parameters(track.side_data.encoder_parameters(encoding.encoder))
        stream = output.add_stream(encoding.encoder, track.declared_rate(like.size))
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
        self._size = like.size
        self._picture: av.VideoFrame | None = None
        self._durations: dict[int | None, int] = {}

    def write(self, frame: Frame) -> None:
        if frame.size != self._size:
            raise ValueError("the source changes size in mid-stream")
        if self._picture is None or not frame.unchanged:
            self._picture = to_av(frame)
        picture = self._picture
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

    with atomic(path) as draft, as_user_error(path, av.FFmpegError):
        with open_output(draft, container) as output:
            yield write
            if encoder is None:
                raise ScreensrError(f"{path}: there is no frame to write")
            encoder.finish()
        if container in ("mp4", "mov") and (boxes := track.boxes()):
            add_boxes(draft, boxes)


def write_video(
    path: Path, frames: Iterable[Frame], encoding: Encoding, track: Track, threads: int = 0
) -> None:
    with video_file(path, encoding, track, threads) as write:
        for frame in frames:
            write(frame)
