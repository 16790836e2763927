"""Choosing, with a language model, among the readings that the recogniser finds plausible."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from screensr.core.choices import Device
from screensr.core.frame import Box, Correction, Pixels
from screensr.core.machine import torch_device
from screensr.correction.candidates import Span, spans_of, with_rivals
from screensr.correction.context import neighbours
from screensr.correction.decoding import FAMILIAR, Choice, Line, decode
from screensr.correction.language import LanguageModel, load_language_model
from screensr.correction.lexicon import Lexicon
from screensr.correction.protection import is_plain_word, letters_of
from screensr.ocr.ctc import align
from screensr.ocr.engine import line_cuts
from screensr.ocr.lines import TextLine
from screensr.ocr.recogniser import RecognisedLine, Recogniser, word_box

_LONGEST_LINE = 400
_WORD_LENGTHS = range(3, 40)
_WELL_READ = math.log(0.7)
_MOST_SEEN = 5000
_UNKNOWN_ODDS = 0.1
"""Against a known word, of the readings that are no word, beyond what the recogniser says."""


class Word(NamedTuple):
    """A word as it was decided, or several with doubtful spaces between them."""

    read: str
    text: str
    probability: float
    scores: dict[str, float]
    """The log odds of `text` against `read`, by what gave them."""
    line: RecognisedLine
    steps: slice

    def centres(self) -> np.ndarray:
        """The column of each character on the page."""
        steps, columns = align(self.line.log_probs[self.steps], self.text), self.line.columns
        assert steps is not None
        return np.asarray(columns[steps + self.steps.start - (0, 1)].mean(1))

    def correction(self, line: Box) -> Correction:
        return Correction(word_box(self.centres(), line), self.read, self.text, self.scores)


@lru_cache(maxsize=1)
def _lexicon(model: LanguageModel, listed: frozenset[str]) -> Lexicon:
    return Lexicon(dict.fromkeys(listed, FAMILIAR), Lexicon(model.vocabulary()))


class Corrector:
    """Pages are (H, W) luma. `seen` counts the words that were read well; a caller that keeps one
    for a whole recording lets earlier frames help later ones."""

    def __init__(
        self, language_model: str, words: Iterable[str], device: Device, threads: int
    ) -> None:
        self._model = load_language_model(language_model, torch_device(device))
        listed = (word for entry in words for word in letters_of(entry))
        self._listed = frozenset(word for word in listed if len(word) < _WORD_LENGTHS.stop)
        self._lexicon = _lexicon(self._model, self._listed)
        self.threads, self.recogniser = threads, Recogniser(threads)

    def correct(
        self,
        page: Pixels,
        lines: Sequence[TextLine],
        others: Sequence[TextLine] = (),
        *,
        plain: Pixels | None = None,
        seen: Counter[str] | None = None,
    ) -> list[TextLine]:
        """Mend lines that any engine read on this page. The `others` on it are only context.

        `plain` is the input enlarged with Lanczos, with which the recogniser reads better.
        """
        groups = [_rows(page, line) for line in lines]
        rows = list(itertools.chain(*groups))
        recognised = self.recogniser.read(
            page if plain is None else plain, page, [r.box for r in rows]
        )
        decided = self.decide(rows, recognised, others, Counter() if seen is None else seen)
        mended = (_mended(row, words) for row, words in zip(rows, decided, strict=True))
        return [
            _reunited(line, list(itertools.islice(mended, len(group))))
            for line, group in zip(lines, groups, strict=True)
        ]

    def decide(
        self,
        lines: Sequence[TextLine],
        recognised: Sequence[RecognisedLine],
        others: Sequence[TextLine],
        seen: Counter[str],
    ) -> list[list[Word]]:
        """The words of each line, or none where it is too long or does not fit its pixels."""
        spans = [
            spans_of(output, line.text) if len(line.text) <= _LONGEST_LINE else []
            for line, output in zip(lines, recognised, strict=True)
        ]
        seen.update(word for span in itertools.chain(*spans) for word in _well_read(span))
        for word, _ in seen.most_common()[_MOST_SEEN:]:
            del seen[word]
        lexicon = Lexicon(dict.fromkeys(seen, FAMILIAR), self._lexicon)

        def is_familiar(span: Span, text: str) -> bool:
            own = _well_read(span)  # A word is no evidence for itself.
            return all(w in self._listed or seen[w] > own.count(w) for w in letters_of(text))

        page = [*lines, *others]
        problems = [
            Line(with_rivals(output, words, lexicon), *neighbours(line, page))
            for line, output, words in zip(lines, recognised, spans, strict=True)
        ]
        choices = decode(problems, self._model, is_familiar)
        return [
            [
                _word(
                    output,
                    span,
                    choice,
                    self._lexicon.knows(choice.text) or is_familiar(span, choice.text),
                )
                for span, choice in zip(problem.spans, chosen, strict=True)
            ]
            for output, problem, chosen in zip(recognised, problems, choices, strict=True)
        ]


def _well_read(span: Span) -> list[str]:
    words = letters_of(span.read) if span.evidence[span.read] > _WELL_READ else []
    return [word for word in words if len(word) in _WORD_LENGTHS]


def _word(line: RecognisedLine, span: Span, choice: Choice, is_known: bool) -> Word:
    text, evidence = choice.text, span.evidence
    unlisted = max(0, 1 - sum(map(math.exp, evidence.values()))) / math.exp(evidence[text])
    if is_known and all(map(is_plain_word, text.split())):
        unlisted *= _UNKNOWN_ODDS
    probability = 1 / (1 + sum(map(math.exp, choice.odds.values())) + unlisted)
    recogniser, total = evidence[text] - evidence[span.read], -choice.odds.get(span.read, 0)
    scores = {"recogniser": round(recogniser, 2), "language": round(total - recogniser, 2)}
    return Word(span.read, text, probability, scores, line, span.steps)


def _mended(line: TextLine, words: list[Word]) -> TextLine:
    if not (changed := [word.correction(line.box) for word in words if word.text != word.read]):
        return line
    return line._replace(text=" ".join(word.text for word in words), corrections=tuple(changed))


def _rows(page: Pixels, line: TextLine) -> list[TextLine]:
    texts, box = line.text.split("\n"), line.box
    if len(texts) == 1:
        return [line]
    cuts = [box.top + cut for cut in (0, *line_cuts(page[box.slices], len(texts)), box.size.height)]
    return [
        TextLine(box._replace(top=top, bottom=bottom), text, line.confidence)
        for text, (top, bottom) in zip(texts, itertools.pairwise(cuts), strict=True)
    ]


def _reunited(line: TextLine, rows: list[TextLine]) -> TextLine:
    corrections = tuple(correction for row in rows for correction in row.corrections)
    return line._replace(text="\n".join(row.text for row in rows), corrections=corrections)
