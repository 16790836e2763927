"""The changes to a line that the recognisers find plausible."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from screensr.correction.lexicon import Lexicon
from screensr.correction.protection import is_plain_word, letters_of, may_change
from screensr.correction.recognisers import RecogniserOutputs
from screensr.ocr.lattice import Lattice

_SURE, _CERTAIN = -0.7, -0.1
"""The evidence above which a known word, or any word, is left alone."""
_PLAUSIBLE = -16.0
_SURE_SPACE = -3.0
_LONGEST_SPAN = 40
_KEPT = 8
_MARGIN = 5.0


class Edit(NamedTuple):
    """Tokens `start` up to `stop`, which say `read`, become `text`."""

    start: int
    stop: int
    read: str
    text: str
    evidence: float
    """The recognisers' log odds of this against what was read."""
    promise: float
    """The same with the words' frequencies: a first guess at what a language model will say."""


class AlignedLine:
    """A reading's tokens, each with its stretch of what the recognisers saw."""

    def __init__(self, text: str, witnesses: RecogniserOutputs) -> None:
        self.tokens, self.witnesses = text.split(), witnesses
        self._starts = [0, *itertools.accumulate(len(token) + 1 for token in self.tokens)]
        steps = [lattice.align(" ".join(self.tokens)) for lattice in witnesses.lattices]
        self._steps = [found for found in steps if found is not None]
        if len(self._steps) < len(steps):
            self.tokens = []
        self._chances = [self._scores(n, n + 1, [t])[0] for n, t in enumerate(self.tokens)]

    def sure_words(self) -> set[str]:
        sure = (
            t for t, chance in zip(self.tokens, self._chances, strict=True) if chance > 3 * _SURE
        )
        return {word for token in sure for word in letters_of(token)}

    def _windows(self, start: int, stop: int) -> list[Lattice]:
        """From the end of the token before to the start of the one after."""
        return [
            lattice.part(
                steps[self._starts[start] - 2, 1] if start else 0,
                steps[self._starts[stop], 0] if stop < len(self.tokens) else None,
            )
            for lattice, steps in zip(self.witnesses.lattices, self._steps, strict=True)
        ]

    def _scores(self, start: int, stop: int, texts: list[str]) -> np.ndarray:
        spaced = [f" {text} " for text in texts]
        return self.witnesses.weigh([w.scores(spaced) for w in self._windows(start, stop)])

    def edits(self, lexicon: Lexicon) -> list[list[Edit]]:
        """For each doubtful stretch, its other readings, the most promising first."""

        def is_doubtful(n: int) -> bool:
            return bool(self._chances[n] < (_SURE if lexicon.knows(self.tokens[n]) else _CERTAIN))

        spans = (span for span in self._spans() if any(map(is_doubtful, range(*span))))
        return [rivals for span in spans if (rivals := self._rivals(*span, lexicon))]

    def _spans(self) -> Iterator[tuple[int, int]]:
        """The words that may change, together where the space between them is in doubt."""
        tokens, start = self.tokens, 0
        free = [may_change(tokens, n) and len(t) < _LONGEST_SPAN for n, t in enumerate(tokens)]
        for n in range(len(tokens)):
            if free[n] and free[n + 1 : n + 2] == [True]:
                apart, joined = self._scores(
                    n, n + 2, [s.join(tokens[n : n + 2]) for s in (" ", "")]
                )
                length = self._starts[n + 2] - self._starts[start]
                if joined - apart > _SURE_SPACE and length < _LONGEST_SPAN:
                    continue
            if free[n]:
                yield start, n + 1
            start = n + 1

    def _rivals(self, start: int, stop: int, lexicon: Lexicon) -> list[Edit]:
        read = " ".join(self.tokens[start:stop])
        found = (text for window in self._windows(start, stop) for text in lexicon.readings(window))
        texts = [
            text
            for text in dict.fromkeys(found)
            if text != read and lexicon.knows(text) and all(map(is_plain_word, text.split(" ")))
        ]
        base, *scores = self._scores(start, stop, [read, *texts]).tolist()
        base_prior = lexicon.prior(read)
        edits = [
            Edit(start, stop, read, text, odds, odds + lexicon.prior(text) - base_prior)
            for text, score in zip(texts, scores, strict=True)
            if (odds := score - base) > _PLAUSIBLE
        ]
        edits.sort(key=lambda edit: -edit.promise)
        return [e for e in edits[:_KEPT] if e.promise > max(edits[0].promise, 0) - _MARGIN]
