"""What two recognisers saw in a line.

PP-OCR knows many fonts, but is far too sure of itself on text that an upscaler has guessed at. The
small one that is trained here on such text knows what else each smudge could be.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.correction.strip import Strip
from screensr.networks.alphabet import ALPHABET
from screensr.networks.checkpoint import load_helper
from screensr.networks.reader import Reader
from screensr.ocr.engine import Reading, cut_out
from screensr.ocr.engines.rapid import RapidOcr
from screensr.ocr.lattice import SYMBOLS, Lattice

_WEIGHTS = (0.72, 0.24)
_LAG = 0.55
"""The small recogniser names a character this many steps after its middle."""
_UNKNOWN = -6.0
# To the small recogniser, an accented letter looks like its plain one.
_CODES = np.array([ALPHABET.find(unicodedata.normalize("NFD", s or "\0")[0]) for s in SYMBOLS])
_PENALTIES = np.array([0 if symbol.isascii() else _UNKNOWN for symbol in SYMBOLS], np.float32)


class RecogniserOutputs(NamedTuple):
    lattices: tuple[Lattice, Lattice]
    area: Box
    """What the first one covers."""

    def weigh(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        return np.asarray(np.dot(_WEIGHTS, scores))

    def centres(self, text: str) -> np.ndarray | None:
        """The column of each character on the page."""
        if (steps := self.lattices[0].align(text)) is None:
            return None
        step = self.area.size.width / len(self.lattices[0].log_probs)
        return np.asarray(self.area.left + (steps.mean(1) - _LAG) * step)


class LatticeOcr(RapidOcr):
    """Keeps what it saw in the lines that it last read, so that correcting them need not."""

    def __init__(self, threads: int) -> None:
        super().__init__(None, threads)
        self._seen: dict[bytes, Lattice] = {}

    def read(self, lines: Sequence[Pixels]) -> list[Reading]:
        found = self.read_fully(lines)
        self._seen = {
            line.dumps(): lattice for line, (_, lattice) in zip(lines, found, strict=True)
        }
        return [reading for reading, _ in found]

    def lattices(self, lines: Sequence[Pixels]) -> list[Lattice]:
        seen = self._seen
        self.read([line for line in lines if line.dumps() not in seen])
        seen |= self._seen
        return [seen[line.dumps()] for line in lines]


class Recognisers:
    def __init__(self, threads: int) -> None:
        self.large = LatticeOcr(threads)
        self._small = load_helper("reader", Reader)

    def __call__(self, page: Pixels, lines: Sequence[Box]) -> list[RecogniserOutputs]:
        strips = [Strip.of(page, box) for box in lines]
        large = self.large.lattices([cut_out(page, box) for box in lines])
        return [
            RecogniserOutputs((self._read(strip).spaced(), lattice.spaced()), strip.area)
            for strip, lattice in zip(strips, large, strict=True)
        ]

    def _read(self, strip: Strip) -> Lattice:
        chances = self._small(strip.ink.normalised(strip.pixels))[0].numpy()
        return Lattice(np.where(_CODES < 0, _UNKNOWN, chances[:, _CODES]) + _PENALTIES)
