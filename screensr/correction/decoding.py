"""A beam search over the readings of a whole line, by the recogniser and a language model."""

import itertools
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple

from screensr.correction.candidates import Span
from screensr.correction.language import LanguageModel

FAMILIAR = -9.0
"""The least log probability of a word that is in the user's list or was read elsewhere."""

_LANGUAGE_WEIGHT = 0.6
_LETTER_BONUS = 1.0
"""The recogniser has already paid for each letter's rarity, and must not pay twice."""
_BEAM, _BEAM_MARGIN = 3, 4.0
_WORDS_AFTER = 2
"""The words after a span that help to decide it."""
_SPANS_A_GROUP = 32


class Choice(NamedTuple):
    """The reading that won a span."""

    text: str
    odds: dict[str, float]
    """Each other reading's log odds against it."""


class Line(NamedTuple):
    spans: Sequence[Span]
    above: str = ""
    """The words that seem to run on into this line, and out of it."""
    below: str = ""


class _Hypothesis(NamedTuple):
    texts: tuple[str, ...]
    score: float
    """All but the language model's part."""


type _Search = Generator[list[str], dict[str, float], list[Choice]]
"""Yields texts, and is sent their log probabilities."""


def decode(
    lines: Sequence[Line], model: LanguageModel, is_familiar: Callable[[Span, str], bool]
) -> list[list[Choice]]:
    """A choice for each span. Lines advance side by side, so that they share the model's passes."""
    choices: dict[int, list[Choice]] = {}
    for group in _groups(lines):
        scorer, scores = model.scorer(), None
        searches = {number: _search(lines[number], is_familiar) for number in group}
        while searches:
            texts: list[str] = []
            for number, search in list(searches.items()):
                try:
                    texts += next(search) if scores is None else search.send(scores)
                except StopIteration as finished:
                    choices[number] = finished.value
                    del searches[number]
            scores = dict(zip(texts, scorer.scores(texts), strict=True))
    return [choices[number] for number in range(len(lines))]


def _groups(lines: Sequence[Line]) -> Iterable[list[int]]:
    """Lines that take about as many passes, and few enough for attention to stay cheap."""
    counts = [sum(len(span.evidence) > 1 for span in line.spans) for line in lines]
    order = sorted(range(len(lines)), key=counts.__getitem__)
    totals = dict(zip(order, itertools.accumulate(counts[n] for n in order), strict=True))
    return [list(g) for _, g in itertools.groupby(order, lambda n: totals[n] // _SPANS_A_GROUP)]


def _search(line: Line, is_familiar: Callable[[Span, str], bool]) -> _Search:
    spans, beam = line.spans, [_Hypothesis((), 0)]
    doubtful = [n for n, span in enumerate(spans) if len(span.evidence) > 1]
    best: dict[tuple[int, str], float] = {}
    """For each reading, how far its best hypothesis trailed when it was last in the beam."""

    def phrase(texts: Iterable[str]) -> str:
        return " ".join(filter(None, [line.above, *texts]))

    for number, following in itertools.pairwise([*doubtful, len(spans)]):
        span, settled = spans[number], [span.read for span in spans[:number]]
        after = [span.read for span in spans[number + 1 : following]]
        if following == len(spans):
            after += line.below.split()
        ending = "".join(f" {word}" for word in after[:_WORDS_AFTER])
        ending += "\n" * (following == len(spans) and not after)
        trials = [
            ((*texts, *settled[len(texts) :], text), score)
            for texts, score in beam
            for text in span.evidence
        ]
        phrases = [(phrase(t[:-1]), phrase(t), phrase(t) + ending) for t, _ in trials]
        scores = yield list(itertools.chain(*phrases))
        ranked = []
        for (texts, score), (before, through, beyond) in zip(trials, phrases, strict=True):
            text = texts[-1]
            score += span.evidence[text] + _LETTER_BONUS * len(text)
            score -= span.change_cost * (text != span.read)
            if is_familiar(span, text):
                own = scores[through] - scores[before]
                score += _LANGUAGE_WEIGHT * max(0, FAMILIAR * len(text.split()) - own)
            ranked.append((score + _LANGUAGE_WEIGHT * scores[beyond], _Hypothesis(texts, score)))
        ranked.sort(reverse=True)
        for total, (texts, _) in reversed(ranked):
            best |= dict.fromkeys(enumerate(texts), total - ranked[0][0])
        width = 1 if len(after) >= _WORDS_AFTER else _BEAM
        beam = [kept for total, kept in ranked[:width] if total > ranked[0][0] - _BEAM_MARGIN]
    winners = [*beam[0].texts, *(span.read for span in spans[len(beam[0].texts) :])]
    return [
        Choice(winner, {text: best[n, text] for text in span.evidence if text != winner})
        for n, (span, winner) in enumerate(zip(spans, winners, strict=True))
    ]
