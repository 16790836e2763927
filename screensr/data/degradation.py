"""How a sharp screen becomes small, compressed video: the one degradation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from screensr.frame import Frame, Size
from screensr.video.convert import Kernel, resize
from screensr.video.encoding import Encoding, round_trip

TEST_QPS = (17, 22, 27, 32)
SCALE = 3


def h265(qp: int) -> Encoding:
    """Low delay, and the same QP for every frame."""
    parameters = f"qp={qp}:bframes=0:ipratio=1:log-level=error:info=0"
    return Encoding("libx265", {"preset": "fast", "x265-params": parameters})


def h264(qp: int) -> Encoding:
    return Encoding("libx264", {"preset": "faster", "qp": str(qp), "bf": "0"})


def _vpx(encoder: str, qp: int) -> Encoding:
    level = str(min(63, max(1, round((qp - 12) * 1.6))))  # About as coarse as H.265 at `qp`.
    speed = {"deadline": "realtime", "cpu-used": "6", "lag-in-frames": "0"}
    return Encoding(encoder, {"qmin": level, "qmax": level, "b": "20M", **speed})


def vp8(qp: int) -> Encoding:
    return _vpx("libvpx", qp)


def vp9(qp: int) -> Encoding:
    return _vpx("libvpx-vp9", qp)


CODECS = {"h265": h265, "h264": h264, "vp8": vp8, "vp9": vp9}


@dataclass(frozen=True)
class Degradation:
    encoding: Encoding
    scale: float = SCALE
    kernel: Kernel = "lanczos"
    subsample: bool = True

    def small_size(self, size: Size) -> Size:
        return size.times(1 / self.scale).even()

    def shrink(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The frames that go into the encoder."""
        for frame in frames:
            yield resize(frame, self.small_size(frame.size), self.kernel, self.subsample)

    def apply(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The frames that come out of the decoder."""
        return round_trip(self.shrink(frames), self.encoding)
