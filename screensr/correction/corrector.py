"""Choosing, with a language model, among the readings that the recognisers find plausible."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from screensr.core.choices import Device
from screensr.core.frame import Correction, Pixels
from screensr.correction.context import Phrases, paragraph_of, phrases
from screensr.correction.edits import AlignedLine, Edit
from screensr.correction.language import LanguageModel, load_language_model
from screensr.correction.lexicon import Lexicon
from screensr.correction.protection import letters_of
from screensr.correction.recognisers import Recognisers
from screensr.ocr.engine import Ocr, line_cuts
from screensr.ocr.lines import TextLine

_LANGUAGE_WEIGHT = 0.6
_LETTER_BONUS = 2.2
_THRESHOLD = 1.5
_KNOWN_THRESHOLD = 4.0
"""What an edit must gain, and more if what was read is made of known words."""
_FAMILIAR = -9.0
"""The least log probability of a word that is in the user's list or elsewhere on the screen."""
_LONGEST_LINE = 400
_WORD_LENGTHS = range(3, 40)


@lru_cache(maxsize=1)
def _lexicon(model: LanguageModel, listed: frozenset[str]) -> Lexicon:
    return Lexicon(dict.fromkeys(listed, _FAMILIAR), Lexicon(model.vocabulary()))


class Corrector:
    def __init__(
        self, language_model: str, words: Iterable[str], device: Device, threads: int
    ) -> None:
        self._model = load_language_model(language_model, device != "cpu")
        listed = (word for entry in words for word in letters_of(entry))
        self._listed = frozenset(word for word in listed if len(word) < _WORD_LENGTHS.stop)
        self._lexicon = _lexicon(self._model, self._listed)
        self._recognisers = Recognisers(threads)
        self.ocr: Ocr = self._recognisers.large
        """RapidOCR. Lines that it has just read are corrected sooner."""

    def correct(
        self, page: Pixels, lines: Sequence[TextLine], others: Sequence[TextLine] = ()
    ) -> list[TextLine]:
        """Mend lines that any engine read on this page. The `others` on it are only context."""
        groups = [_rows(page, line) for line in lines]
        mended = iter(self._correct(page, [row for rows in groups for row in rows], others))
        return [
            _reunited(line, list(itertools.islice(mended, len(rows))))
            for line, rows in zip(lines, groups, strict=True)
        ]

    def _correct(
        self, page: Pixels, lines: list[TextLine], others: Sequence[TextLine]
    ) -> list[TextLine]:
        screen = [*lines, *others]
        aligned = self._align(page, lines)
        sure = [
            aligned[n].sure_words() if n in aligned else set(letters_of(line.text))
            for n, line in enumerate(screen)
        ]
        counts = Counter(word for words in sure for word in words if len(word) in _WORD_LENGTHS)
        lexicon = Lexicon(dict.fromkeys(counts, _FAMILIAR), self._lexicon)
        stretches = {n: line.edits(lexicon) for n, line in aligned.items()}
        # A garbled neighbour is poor context, so each edit is judged amid the likeliest others.
        guesses = [
            _apply(line.text.split(), [s[0] for s in stretches.get(n, []) if s[0].promise > 0])
            for n, line in enumerate(screen)
        ]
        trials = {
            (n, edit.start, text): phrases(above, guesses[n], below, edit, text)
            for n in stretches
            if stretches[n]
            for above, below in [paragraph_of(n, [line.box for line in screen], guesses)]
            for edit in itertools.chain(*stretches[n])
            for text in (edit.read, edit.text)
        }
        texts = list(dict.fromkeys(itertools.chain(*trials.values())))
        scores = dict(zip(texts, self._model.scores(texts), strict=True))

        def fluency(n: int, start: int, text: str) -> float:
            trial: Phrases = trials[n, start, text]
            own, words = scores[trial.through] - scores[trial.before], letters_of(text)
            if all(word in self._listed or counts[word] > (word in sure[n]) for word in words):
                return scores[trial.beyond] + max(0, _FAMILIAR * len(words) - own)
            return scores[trial.beyond]

        results = list(lines)
        for n, line in aligned.items():
            odds = {
                edit: fluency(n, edit.start, edit.text) - fluency(n, edit.start, edit.read)
                for edit in itertools.chain(*stretches[n])
            }
            best = (max((_gain(e, odds[e], lexicon), e) for e in rivals) for rivals in stretches[n])
            if chosen := {edit: odds[edit] for gain, edit in best if gain > 0}:
                results[n] = _edited(lines[n], line, chosen)
        return results

    def _align(self, page: Pixels, lines: list[TextLine]) -> dict[int, AlignedLine]:
        worded = {
            n: line
            for n, line in enumerate(lines)
            if letters_of(line.text) and len(line.text) <= _LONGEST_LINE and line.box.area
        }
        witnesses = self._recognisers(page, [line.box for line in worded.values()])
        return {n: AlignedLine(worded[n].text, w) for n, w in zip(worded, witnesses, strict=True)}


def _gain(edit: Edit, language_odds: float, lexicon: Lexicon) -> float:
    longer = len(edit.text) - len(edit.read)
    threshold = _KNOWN_THRESHOLD if lexicon.knows(edit.read) else _THRESHOLD
    return edit.evidence + _LANGUAGE_WEIGHT * language_odds + _LETTER_BONUS * longer - threshold


def _apply(tokens: list[str], edits: Iterable[Edit]) -> list[str]:
    """Every token keeps its place; one that was joined to the last becomes empty."""
    tokens = list(tokens)
    for edit in edits:
        tokens[edit.start : edit.stop] = [edit.text] + [""] * (edit.stop - edit.start - 1)
    return tokens


def _edited(line: TextLine, aligned: AlignedLine, edits: dict[Edit, float]) -> TextLine:
    tokens, box = _apply(aligned.tokens, edits), line.box
    text = " ".join(filter(None, tokens))
    if (centres := aligned.witnesses.centres(text)) is None:
        return line
    between = np.rint((centres[1:] + centres[:-1]) / 2).astype(int).clip(box.left, box.right)
    edges = [box.left, *between.tolist(), box.right]
    corrections = []
    for edit, odds in edits.items():
        first = sum(len(token) + 1 for token in tokens[: edit.start] if token)
        place = box._replace(left=edges[first], right=edges[first + len(edit.text)])
        scores = {"recogniser": round(edit.evidence, 2), "language": round(odds, 2)}
        corrections.append(Correction(place, edit.read, edit.text, scores))
    return TextLine(
        box, text, line.confidence, tuple(corrections), tuple((centres - box.left).tolist())
    )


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
    if len(rows) == 1:
        return rows[0]
    corrections = tuple(correction for row in rows for correction in row.corrections)
    return line._replace(text="\n".join(row.text for row in rows), corrections=corrections)
