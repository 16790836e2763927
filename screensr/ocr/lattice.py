"""All that a CTC recogniser saw in a line, not only its best guess."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from screensr.networks.alphabet import SYMBOLS as SYMBOLS

_DOUBLED = -3.0
"""Two narrow letters, such as ll, may leave no step for the blank that CTC wants between them."""
_CODES = {symbol: code for code, symbol in enumerate(SYMBOLS)}


class Lattice(NamedTuple):
    log_probs: np.ndarray
    """(steps, SYMBOLS). The steps divide the line's width evenly."""

    def part(self, start: int, stop: int | None) -> Lattice:
        return Lattice(self.log_probs[start:stop])

    def spaced(self) -> Lattice:
        """With a space at either end, so that every word of the line has one on each side."""
        chances = self.log_probs.copy()
        chances[[0, -1], _CODES[" "]] = 0
        return Lattice(chances)

    def _forward(self, texts: Sequence[str], merge: np.ufunc) -> tuple[np.ndarray, np.ndarray]:
        """For each step, text and state, the score of getting there; and each text's last state.

        The states are a text's characters with a blank around each, after two that are never used.
        """
        ends = np.array([2 * len(text) + 2 for text in texts])
        states = np.zeros((len(texts), ends.max() + 1), np.intp)
        for row, text in zip(states, texts, strict=True):
            row[3 : 3 + 2 * len(text) : 2] = [_CODES.get(c, len(SYMBOLS) - 1) for c in text]
        same = np.where(states[:, 2:] > 0, _DOUBLED, -np.inf)
        skip = np.where(states[:, 2:] == states[:, :-2], same, 0).astype(np.float32)
        table = np.full((len(self.log_probs) + 1, *states.shape), -np.inf, np.float32)
        table[0, :, 2] = 0
        for before, after, row in zip(table, table[1:], self.log_probs, strict=False):
            reached = merge(merge(before[:, 2:], before[:, 1:-1]), before[:, :-2] + skip)
            after[:, 2:] = reached + row[states[:, 2:]]
        return table, ends

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """The log chance that the line says each."""
        table, ends = self._forward(texts, np.logaddexp)
        rows = np.arange(len(texts))
        return np.asarray(np.logaddexp(table[-1, rows, ends], table[-1, rows, ends - 1]))

    def align(self, text: str) -> np.ndarray | None:
        """Each character's first step and the one after its last, in a lattice that is `spaced`.
        None if there is no room."""
        text = f" {text} "
        table, [state] = self._forward([text], np.maximum)
        table = table[:, 0]
        state -= table[-1, state - 1] > table[-1, state]
        if table[-1, state] == -np.inf:
            return None
        path = []
        for before in table[-2::-1]:
            path.append(state)
            number = (state - 3) // 2
            ways = before[state - np.arange(3 if state % 2 and number else 2)]
            if len(ways) > 2 and text[number] == text[number - 1]:
                ways[2] += _DOUBLED
            state -= int(ways.argmax())
        states = 3 + 2 * np.arange(1, len(text) - 1)
        return np.stack(
            [np.searchsorted(path[::-1], states, side) for side in ("left", "right")], 1
        )
