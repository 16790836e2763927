"""How a sharp screen becomes small, compressed video: the one degradation."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from screensr.core.frame import Frame, Size
from screensr.video.convert import Kernel, pad, resize
from screensr.video.encoding import Encoding, round_trip
from screensr.video.indexed import IndexedVideo
from screensr.video.spherical import Sphere
from screensr.video.writer import video_file


def _low_delay_h265(rate: str) -> Encoding:
    # Finding scene cuts takes future frames, and key frames there would flatter the picture.
    parameters = f"{rate}:bframes=0:scenecut=0:log-level=none:info=0"
    return Encoding("libx265", {"preset": "fast", "x265-params": parameters})


def h265(qp: int) -> Encoding:
    """The same QP for every frame."""
    return _low_delay_h265(f"qp={qp}:ipratio=1")


def h265_at_rate(kbps: int) -> Encoding:
    return _low_delay_h265(f"bitrate={kbps}:vbv-maxrate={kbps}:vbv-bufsize={kbps}")


def h264(qp: int, preset: str = "faster") -> Encoding:
    return Encoding("libx264", {"preset": preset, "qp": str(qp), "bf": "0", "sc_threshold": "0"})


def jpeg(qp: int) -> Encoding:
    level = str(min(31, max(2, round(6 * 2 ** ((qp - 28) / 6)))))  # About as coarse as `qp`.
    return Encoding("mjpeg", {"qmin": level, "qmax": level, "strict": "unofficial"})


def _vpx(encoder: str, qp: int) -> Encoding:
    level = str(min(63, max(1, round((qp - 12) * 1.6))))  # About as coarse as H.265 at `qp`.
    speed = {"deadline": "realtime", "cpu-used": "6", "lag-in-frames": "0"}
    return Encoding(encoder, {"qmin": level, "qmax": level, "b": "20M", **speed})


def vp8(qp: int) -> Encoding:
    return _vpx("libvpx", qp)


def vp9(qp: int) -> Encoding:
    return _vpx("libvpx-vp9", qp)


CODECS: dict[str, Callable[[int], Encoding]] = {
    "h265": h265,
    "h264": h264,
    "h264-veryfast": lambda qp: h264(qp, "veryfast"),
    "vp8": vp8,
    "vp9": vp9,
    "jpeg": jpeg,
}


@dataclass(frozen=True)
class Degradation:
    encoding: Encoding
    scale: int = 3
    kernel: Kernel = "lanczos"
    subsample: bool = True

    def small_size(self, size: Size) -> Size:
        return size.rounded_up(2 * self.scale).times(1 / self.scale)

    def shrink(self, frame: Frame) -> Frame:
        """What goes into the encoder. Padded first, so that the scale is exact."""
        size = self.small_size(frame.size)
        return resize(pad(frame, size.times(self.scale)), size, self.kernel, self.subsample)

    def apply(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """What comes out of the decoder."""
        return round_trip(map(self.shrink, frames), self.encoding)


def degrade_to_files(
    source: IndexedVideo,
    targets: Mapping[Path, Degradation],
    spherical: bool = False,
    stop: int | None = None,
    on_frame: Callable[[], None] = lambda: None,
) -> None:
    """Write every target in one pass over the source's frames, up to number `stop`."""
    track = source.track._replace(sphere=source.track.sphere or (Sphere() if spherical else None))
    with ExitStack() as stack:
        writers = [
            stack.enter_context(video_file(p, d.encoding, track)) for p, d in targets.items()
        ]
        for frame in source.frames(stop):
            small: dict[tuple[int, Kernel], Frame] = {}
            for write, degradation in zip(writers, targets.values(), strict=True):
                key = degradation.scale, degradation.kernel
                small[key] = small.get(key) or degradation.shrink(frame)
                write(small[key])
            on_frame()
