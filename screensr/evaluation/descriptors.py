"""What a clip's content is like, by the six measures of the ICIP challenge."""

import cv2
import numpy as np

from screensr.frame import Frame
from screensr.video.convert import to_rgb
from screensr.video.index import Footage

_SAMPLES = 12
_BLOCK = 32
_INDICES = np.arange(_BLOCK)
_DCT = np.asarray(cv2.dct(np.eye(_BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS))
_WEIGHTS = np.exp(np.abs((np.outer(_INDICES, _INDICES) / _BLOCK**2) ** 2 - 1)).astype(np.float32)
_WEIGHTS[0, 0] = 0


def _block_energies(frame: Frame) -> np.ndarray:
    """The Video Complexity Analyzer's weighted DCT energy of each block (Menon et al., 2022)."""
    size = frame.size.rounded_up(_BLOCK)
    padding = ((0, size.height - frame.size.height), (0, size.width - frame.size.width))
    blocks = np.pad(frame.y, padding, "edge").reshape(-1, _BLOCK, size.width // _BLOCK, _BLOCK)
    spectra = _DCT.T @ blocks.swapaxes(1, 2).astype(np.float32) @ _DCT
    return np.asarray((np.abs(spectra) * _WEIGHTS).mean((2, 3)))


def _colourfulness(frame: Frame) -> float:
    """Hasler and Süsstrunk, 2003."""
    red, green, blue = to_rgb(frame).astype(np.float32).transpose(2, 0, 1)
    first, second = red - green, (red + green) / 2 - blue
    return float(np.hypot(first.std(), second.std()) + 0.3 * np.hypot(first.mean(), second.mean()))


def describe_pair(before: Frame, frame: Frame) -> dict[str, float]:
    across, down = (cv2.Sobel(frame.y, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    energies = _block_energies(frame)
    return {
        "SI": float(np.hypot(across, down)[1:-1, 1:-1].std()),
        "TI": float((frame.y.astype(np.float32) - before.y).std()),
        "BR": float(np.ptp(np.percentile(frame.y, [1, 99]))),
        "CF": _colourfulness(frame),
        "E": float(energies.mean()),
        "h": float(np.abs(energies - _block_energies(before)).mean()),
    }


def describe(footage: Footage) -> dict[str, float]:
    """Means over evenly spaced frames, each compared with the one before it."""
    last = len(footage) - 1
    numbers = np.unique(np.linspace(min(1, last), last, _SAMPLES).astype(int)).tolist()
    rows = [describe_pair(footage.frame(max(n - 1, 0)), footage.frame(n)) for n in numbers]
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
