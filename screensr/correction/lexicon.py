"""Known words, and the search for the readings of a word that are made of them."""

import math
from collections.abc import Mapping
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from screensr.correction.protection import letters_of
from screensr.networks.alphabet import SYMBOLS

_BEAM = 32
_REMEMBERED = 50_000
_BRANCHES = 8
_LEAST_PROBABILITY = 3e-4
_PRIOR_WEIGHT = 0.7
_LETTER_BONUS = 1.0
"""A recogniser has already paid for each letter's rarity, and must not pay twice."""
_UNKNOWN_WORD, _UNKNOWN_LETTER = -16.0, -2.2
_MARK = -4.0
_ODD_CASE = -4.0
_USABLE = np.array([s.isalpha() or (s != "" and s in " ()[]\"'.,:;!?-") for s in SYMBOLS])


class _Prior(NamedTuple):
    """Of the start of a text."""

    letters: str = ""
    """Those of its last word, which may go on."""
    settled: float = 0.0
    """Of all that is before them."""
    odds: float = 1.0
    """Of all of it, and not as a logarithm."""


class Lexicon:
    """Lower-case words, each with a rough log frequency, on top of those of a `base`."""

    def __init__(self, words: Mapping[str, float], base: Lexicon | None = None) -> None:
        prefixes: dict[str, float] = {}
        for word, prior in sorted(words.items(), key=itemgetter(1)):
            prefixes.update((word[:n], prior) for n in range(1, len(word) + 1))
        self._tables: list[tuple[Mapping[str, float], Mapping[str, float]]] = [(prefixes, words)]
        self._tables += base._tables if base else []
        self._word_prior = lru_cache(_REMEMBERED)(self._look_up)

    def knows(self, text: str) -> bool:
        return all(any(word in words for _, words in self._tables) for word in letters_of(text))

    def _look_up(self, letters: str, whole: bool) -> float:
        """Of a word, or of the commonest word that starts so."""
        best, key = _UNKNOWN_WORD + _UNKNOWN_LETTER * len(letters), letters.lower()
        for table in self._tables:
            best = max(best, table[whole].get(key, best))
        is_usual = letters[1:] == key[1:] or letters.isupper()
        return _PRIOR_WEIGHT * (best + _ODD_CASE * (not is_usual)) + _LETTER_BONUS * len(letters)

    def _extend(self, prior: _Prior, symbol: str) -> _Prior:
        if symbol.isalpha():
            letters = prior.letters + symbol
            return _Prior(
                letters, prior.settled, math.exp(prior.settled + self._word_prior(letters, False))
            )
        word = self._word_prior(prior.letters, True) if prior.letters else 0
        settled = prior.settled + word + _PRIOR_WEIGHT * _MARK * (symbol != " ")
        return _Prior("", settled, math.exp(settled))

    def prior(self, text: str) -> float:
        prior = _Prior()
        for symbol in text + " ":
            prior = self._extend(prior, symbol)
        return prior.settled

    def readings(self, log_probs: np.ndarray) -> list[str]:
        """CTC's prefix search, which spends its width on what could still become known words."""
        probs = np.exp(log_probs.astype(float))
        usable = probs * _USABLE
        priors = {"": _Prior()}
        # For each text: its probability so far, ending in a blank and in its last character.
        beam = {"": [1.0, 0.0]}
        for blank, row, codes in zip(
            probs[:, 0].tolist(), usable, np.argsort(-usable, 1)[:, :_BRANCHES], strict=True
        ):
            branches = [(SYMBOLS[c], float(row[c])) for c in codes if row[c] > _LEAST_PROBABILITY]
            grown = {text: [sum(ends) * blank + 1e-300, 0.0] for text, ends in beam.items()}
            merits = [sum(ends) * priors[text].odds for text, ends in beam.items()]
            for (text, (closed, open_)), merit in zip(beam.items(), merits, strict=True):
                for symbol, prob in branches:
                    if symbol == " " and text[-1:] in ("", " "):
                        grown[text][0] += (closed + open_) * prob
                        continue
                    if is_repeat := text.endswith(symbol):
                        grown[text][1] += open_ * prob
                    if merit * prob > merits[0] * _LEAST_PROBABILITY:
                        if (longer := text + symbol) not in priors:
                            priors[longer] = self._extend(priors[text], symbol)
                        reached = closed if is_repeat else closed + open_
                        grown.setdefault(longer, [0.0, 0.0])[1] += reached * prob
            ranked = sorted(((sum(p) * priors[t].odds, t) for t, p in grown.items()), reverse=True)
            beam = {
                t: grown[t]
                for merit, t in ranked[:_BEAM]
                if merit >= ranked[0][0] * _LEAST_PROBABILITY
            }
        return list(dict.fromkeys(text.strip() for text in beam))
