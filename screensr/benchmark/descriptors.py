"""What a clip's content is like, by the six measures of the ICIP challenge."""

from statistics import fmean

import cv2
import numpy as np

from screensr.core.frame import Frame
from screensr.video.convert import to_rgb

_SAMPLES = 12
_BLOCK = 32
_INDICES = np.arange(_BLOCK)
_DCT = np.asarray(cv2.dct(np.eye(_BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS))
_WEIGHTS = np.exp(np.abs((np.outer(_INDICES, _INDICES) / _BLOCK**2) ** 2 - 1)).astype(np.float32)
_WEIGHTS[0, 0] = 0


def _blocks(frame: Frame) -> np.ndarray:
    """Its luma as (blocks, 32, 32)."""
    size = frame.size.rounded_up(_BLOCK)
    padding = ((0, size.height - frame.size.height), (0, size.width - frame.size.width))
    blocks = np.pad(frame.y, padding, "edge").reshape(-1, _BLOCK, size.width // _BLOCK, _BLOCK)
    return blocks.swapaxes(1, 2).reshape(-1, _BLOCK, _BLOCK)


def _energies(blocks: np.ndarray) -> np.ndarray:
    """The Video Complexity Analyzer's weighted DCT energy of each block (Menon et al., 2022)."""
    energies, textured = np.zeros(len(blocks)), np.ptp(blocks, (1, 2)) > 0
    spectra = _DCT.T @ blocks[textured].astype(np.float32) @ _DCT
    # Not by @, whose BLAS threads would go on spinning after so large a product.
    energies[textured] = np.einsum("nij,ij->n", np.abs(spectra), _WEIGHTS) / _BLOCK**2
    return energies


def _colourfulness(frame: Frame) -> float:
    """Hasler and Süsstrunk, 2003."""
    red, green, blue = cv2.split(to_rgb(frame))
    yellow = cv2.addWeighted(red, 0.5, green, 0.5, 0, dtype=cv2.CV_32F)
    opponents = cv2.subtract(red, green, dtype=cv2.CV_16S), yellow - blue
    means, deviations = zip(*map(cv2.meanStdDev, opponents), strict=True)
    return float(np.linalg.norm(deviations) + 0.3 * np.linalg.norm(means))


def _deviation(plane: np.ndarray) -> float:
    return float(cv2.meanStdDev(plane)[1].item())


def _brightness_range(frame: Frame) -> float:
    counts = cv2.calcHist([frame.y], [0], None, [256], [0, 256]).ravel().astype(np.int64).cumsum()
    return float(np.ptp(counts.searchsorted(np.multiply((0.01, 0.99), frame.y.size - 1), "right")))


def describe_pair(before: Frame, frame: Frame) -> dict[str, float]:
    across, down = (cv2.Sobel(frame.y, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    blocks, earlier = _blocks(frame), _blocks(before)
    energies, changed = _energies(blocks), (blocks != earlier).any((1, 2))
    return {
        "SI": _deviation(cv2.magnitude(across, down)[1:-1, 1:-1]),
        "TI": _deviation(cv2.subtract(frame.y, before.y, dtype=cv2.CV_16S)),
        "BR": _brightness_range(frame),
        "CF": _colourfulness(frame),
        "E": float(energies.mean()),
        "h": float(np.abs(energies[changed] - _energies(earlier[changed])).sum() / len(blocks)),
    }


class Describer:
    """Means over evenly spaced frames, each compared with the one before it. Give it all the
    `length` frames of a clip."""

    def __init__(self, length: int) -> None:
        self._samples = set(np.linspace(min(1, length - 1), length - 1, _SAMPLES).astype(int))
        self._number = 0
        self._last: Frame | None = None
        self._rows: list[dict[str, float]] = []

    def add(self, frame: Frame) -> None:
        if self._number in self._samples:
            self._rows.append(describe_pair(self._last or frame, frame))
        self._number, self._last = self._number + 1, frame

    def result(self) -> dict[str, float]:
        return {name: fmean(row[name] for row in self._rows) for name in self._rows[0]}
