"""The ways in which each word of a line could be read."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from screensr.correction.lexicon import Lexicon
from screensr.correction.protection import is_plain_word, may_change
from screensr.networks.alphabet import SYMBOLS
from screensr.ocr.ctc import align, best_path, log_likelihoods
from screensr.ocr.recogniser import RecognisedLine

_SURE_KNOWN, _SURE_UNKNOWN = math.log(0.97), math.log(0.995)
"""Above these, a word has no rival worth the language model's time."""
_CHANGE_COST, _KNOWN_COST, _ENGINE_COST = 1.0, 1.0, 2.0
"""The last two are added if what was read is a known word, and if another engine read it."""
_DOUBTFUL_SPACE = -3.0
_LONGEST_SPAN = 40
_LEAST_ODDS = -9.0
"""Of a rival against the recogniser's best reading, which need not be a word."""
_RIVALS = 6
_MARGIN = 5.0
"""How far a rival may trail the best, going by the recogniser and by word frequencies."""


class Span(NamedTuple):
    """A word, or several with doubtful spaces between them."""

    read: str
    steps: slice
    """Its part of the recogniser's output, with the spaces around it."""
    evidence: dict[str, float]
    """The recogniser's log probability of `read` and of each rival."""
    change_cost: float = 0
    """The log odds by which a rival must lead."""


def spans_of(line: RecognisedLine, text: str) -> list[Span]:
    """One for each word of `text`, which any engine read. None if it is too long for the line."""
    tokens = text.split()
    if tokens == [word.text for word in line.words]:
        return [
            Span(w.text, w.steps, {w.text: math.log(max(w.probability, 1e-300))})
            for w in line.words
        ]
    if not tokens or (steps := align(line.log_probs, " ".join(tokens))) is None:
        return []
    spaces = np.cumsum([len(token) + 1 for token in tokens])[:-1] - 1
    starts, stops = [0, *steps[spaces - 1, 1]], [*steps[spaces + 1, 0], len(line.log_probs)]
    windows = [slice(int(start), int(stop)) for start, stop in zip(starts, stops, strict=True)]
    scores = log_likelihoods([line.log_probs[w] for w in windows], [f" {t} " for t in tokens])
    return [Span(t, w, {t: s}) for t, w, s in zip(tokens, windows, scores.tolist(), strict=True)]


def with_rivals(line: RecognisedLine, spans: Sequence[Span], lexicon: Lexicon) -> list[Span]:
    """The spans joined where a space is in doubt, and with other readings where they may change."""
    tokens = [span.read for span in spans]
    free = [may_change(tokens, n) and len(token) < _LONGEST_SPAN for n, token in enumerate(tokens)]
    cost = _CHANGE_COST + _ENGINE_COST * (tokens != [word.text for word in line.words])
    result = []
    for group in _groups(line, spans, free):
        span = first = spans[group.start]
        sure = _SURE_KNOWN if lexicon.knows(span.read) else _SURE_UNKNOWN
        if len(group) > 1 or (free[group.start] and span.evidence[span.read] < sure):
            steps = slice(first.steps.start, spans[group[-1]].steps.stop)
            read = " ".join(tokens[n] for n in group)
            evidence = _readings(line.log_probs[steps], read, lexicon)
            span = Span(read, steps, evidence, cost + _KNOWN_COST * lexicon.knows(read))
        result.append(span)
    return result


def _groups(line: RecognisedLine, spans: Sequence[Span], free: Sequence[bool]) -> Iterator[range]:
    start = 0
    for stop in range(1, len(spans) + 1):
        if stop < len(spans) and free[stop - 1] and free[stop]:
            blanks = line.log_probs[spans[stop].steps.start : spans[stop - 1].steps.stop, 0]
            length = sum(len(span.read) + 1 for span in spans[start : stop + 1])
            if blanks.sum() > _DOUBTFUL_SPACE and length < _LONGEST_SPAN:
                continue
        yield range(start, stop)
        start = stop


def _readings(log_probs: np.ndarray, read: str, lexicon: Lexicon) -> dict[str, float]:
    rivals = [
        text
        for text in lexicon.readings(log_probs)
        if text != read and lexicon.knows(text) and all(map(is_plain_word, text.split(" ")))
    ]
    likeliest = "".join(SYMBOLS[code] for code in best_path(log_probs)[0]).strip()
    texts = [read, likeliest, *rivals]
    scores = log_likelihoods([log_probs] * len(texts), [f" {text} " for text in texts])
    evidence = dict(zip(texts, scores.tolist(), strict=True))
    promise = {text: score + lexicon.prior(text) for text, score in evidence.items()}
    rivals = [text for text in rivals if evidence[text] > scores.max() + _LEAST_ODDS]
    least = max(promise.values()) - _MARGIN
    kept = sorted(rivals, key=promise.__getitem__, reverse=True)[:_RIVALS]
    return {read: evidence[read]} | {text: evidence[text] for text in kept if promise[text] > least}
