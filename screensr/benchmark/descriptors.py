"""What a clip's content is like, by the six measures of the ICIP challenge."""

import cv2
import numpy as np

from screensr.core.frame import Frame
from screensr.video.convert import to_rgb
from screensr.video.indexed import IndexedVideo

_SAMPLES = 12
_BLOCK = 32
_INDICES = np.arange(_BLOCK)
_DCT = np.asarray(cv2.dct(np.eye(_BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS))
_WEIGHTS = np.exp(np.abs((np.outer(_INDICES, _INDICES) / _BLOCK**2) ** 2 - 1)).astype(np.float32)
_WEIGHTS[0, 0] = 0
_OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1]])


def _block_energies(frame: Frame) -> np.ndarray:
    """The Video Complexity Analyzer's weighted DCT energy of each block (Menon et al., 2022)."""
    size = frame.size.rounded_up(_BLOCK)
    padding = ((0, size.height - frame.size.height), (0, size.width - frame.size.width))
    blocks = np.pad(frame.y, padding, "edge").reshape(-1, _BLOCK, size.width // _BLOCK, _BLOCK)
    spectra = _DCT.T @ blocks.swapaxes(1, 2).astype(np.float32) @ _DCT
    return np.asarray((np.abs(spectra) * _WEIGHTS).mean((2, 3)))


def _colourfulness(frame: Frame) -> float:
    """Hasler and Süsstrunk, 2003."""
    means, deviations = cv2.meanStdDev(cv2.transform(to_rgb(frame).astype(np.float32), _OPPONENTS))
    return float(np.linalg.norm(deviations) + 0.3 * np.linalg.norm(means))


def _deviation(plane: np.ndarray) -> float:
    return float(cv2.meanStdDev(plane)[1].item())


def _brightness_range(frame: Frame) -> float:
    counts = cv2.calcHist([frame.y], [0], None, [256], [0, 256]).ravel().astype(np.int64).cumsum()
    return float(np.ptp(counts.searchsorted(np.multiply((0.01, 0.99), frame.y.size - 1), "right")))


def describe_pair(before: Frame, frame: Frame) -> dict[str, float]:
    across, down = (cv2.Sobel(frame.y, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    energies = _block_energies(frame)
    return {
        "SI": _deviation(cv2.magnitude(across, down)[1:-1, 1:-1]),
        "TI": _deviation(cv2.subtract(frame.y, before.y, dtype=cv2.CV_16S)),
        "BR": _brightness_range(frame),
        "CF": _colourfulness(frame),
        "E": float(energies.mean()),
        "h": float(np.abs(energies - _block_energies(before)).mean()),
    }


def describe(video: IndexedVideo) -> dict[str, float]:
    """Means over evenly spaced frames, each compared with the one before it."""
    last = len(video) - 1
    numbers = np.unique(np.linspace(min(1, last), last, _SAMPLES).astype(int)).tolist()
    rows = [describe_pair(video.frame(max(n - 1, 0)), video.frame(n)) for n in numbers]
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
