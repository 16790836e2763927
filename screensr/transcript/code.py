"""Monospaced text: its grid gives back the indentation and the runs of spaces."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import numpy as np

from screensr.transcript.lines import Line, Word
from screensr.transcript.table import middle

_BEARINGS = 0.2
"""By how many characters a word's ink is narrower than its cells."""
_FEWEST_WORDS = 5
_COHERENCE = 0.55
"""How well the words must keep to one grid, from 0 to 1. A few do so by chance, so need more."""
_INDENT = 4


class Grid(NamedTuple):
    pitch: float
    """A character's width in pixels."""
    origin: float

    def span(self, word: Word) -> tuple[int, int]:
        """Its first column, and the one after its last."""
        left, right = ((x - self.origin) / self.pitch for x in (word.box.left, word.box.right))
        start = math.floor(left + 0.35)
        return start, max(start + 1, math.ceil(right - 0.35))

    def holds(self, words: list[Word]) -> bool:
        """Whether these words keep to it. One or two say too little to be refused."""
        turns = [
            ((w.box.left + w.box.right) / 2 - self.origin) / self.pitch - len(w.text) / 2
            for w in words
        ]
        return len(words) < 3 or bool(np.cos(2 * np.pi * np.array(turns)).mean() > 0.4)


def fit_grid(words: list[Word]) -> Grid | None:
    """None unless the words are set in one monospaced font."""
    lengths = np.array([len(word.text) for word in words])
    if len(words) < _FEWEST_WORDS or not (long := lengths >= 3).any():
        return None
    left, _, right, _ = np.array([word.box for word in words]).T
    guess = float(np.median(((right - left) / (lengths - _BEARINGS))[long]))
    if guess < 2 or np.median(np.abs((right - left) / guess + _BEARINGS - lengths)) > 0.3:
        return None
    # At the true pitch, every word starts a whole number of characters from the others.
    pitches = guess * np.linspace(0.94, 1.06, 161)
    turns = (left + right) / 2 / pitches[:, None] - lengths / 2
    phases = np.exp(2j * np.pi * turns).mean(1)
    best = int((np.abs(phases) - np.abs(pitches / guess - 1)).argmax())
    if abs(phases[best]) < _COHERENCE + 2 / len(words):
        return None
    return Grid(float(pitches[best]), float(np.angle(phases[best]) / (2 * np.pi) * pitches[best]))


def count_line_numbers(rows: list[list[Line]]) -> int:
    """How many rows start with an editor's line number."""
    edge = _gutter_edge(rows)
    return 0 if edge is None else sum(_is_before(row[0].words[0], edge) for row in rows)


def _is_before(word: Word, edge: float) -> bool:
    return word.box.left + word.box.right < 2 * edge


def _gutter_edge(rows: list[list[Line]]) -> float | None:
    """The right edge of a column of numbers that count the rows. Many may be misread."""
    firsts = [row[0].words[0] for row in rows]
    numbers = [(n, word) for n, word in enumerate(firsts) if word.text.isdecimal()]
    counted = [
        word
        for (n, word), (m, other) in itertools.pairwise(numbers)
        if len(word.text + other.text) < 14 and int(other.text) - int(word.text) == m - n
    ]
    if len(counted) < max(2, 0.2 * len(rows)):
        return None
    return median(word.box.right for word in counted)


def code_rows(
    rows: list[list[Line]], spell: Callable[[Word], str]
) -> list[tuple[str, list[Line]]] | None:
    """Each row's text and lines, without line numbers. None if the rows are not monospaced."""
    edge = _gutter_edge(rows)
    code = [
        [w for line in row for w in line.words if edge is None or not _is_before(w, edge)]
        for row in rows
    ]
    if (grid := fit_grid([word for words in code for word in words])) is None:
        return None
    starts = Counter(grid.span(words[0])[0] for words in code if words)
    margin = min(starts)
    if edge is not None:
        # Where no line on show starts at the margin, the line numbers tell where that is.
        gap = margin - (edge - grid.origin) / grid.pitch
        margin -= _INDENT * max(0, int((gap - 0.8) // _INDENT))
    middles = list(map(middle, rows))
    steps = np.diff(middles, prepend=middles[0])
    leading = max(1, np.quantile(steps[1:], 0.3)) if len(rows) > 1 else 1
    result: list[tuple[str, list[Line]]] = []
    for words, row, step in zip(code, rows, steps, strict=True):
        result += [("", [])] * min(2, int(step / leading + 0.3) - 1)
        text, column = "", margin
        for word in words:
            start, stop = grid.span(word)
            text, column = text + " " * max(bool(text), start - column) + spell(word), stop
        result.append((text, [line for line in row if line.words[-1] in words]))
    return result
