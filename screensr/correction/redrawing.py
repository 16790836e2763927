"""Drawing the words that are sure back into the enlarged picture."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from screensr.core.frame import Box, Correction, Frame, Pixels
from screensr.correction.corrector import Corrector, Word
from screensr.correction.drawing import LineDrawer, faded_in, misfit
from screensr.networks.alphabet import DRAWN_HEIGHT, FOREIGN
from screensr.ocr.ctc import log_likelihoods
from screensr.ocr.engines import open_engine
from screensr.ocr.lines import TextLine
from screensr.ocr.motion import Mark
from screensr.ocr.tracker import LineTracker, Track
from screensr.video.convert import resize

_SURE, _SURE_NUMBER = 0.85, 0.97
_SURE_ONCE_SHOWN = 0.5
_FIT, _FIT_ONCE_SHOWN = 2.0, 4.0
"""The most `misfit`. A word on show has more room, so that the codec's noise does not take it."""
_MOST_FOREIGN = 0.2
_TALLEST = DRAWN_HEIGHT - 2


@dataclass
class _DrawnWord:
    """It is drawn once, and lasts for as long as its own pixels can be followed."""

    correction: Correction
    mark: Mark
    luma: Pixels
    is_number: bool
    under: Pixels | None = None
    """The restored pixels against which it was last checked."""
    shown: Pixels | None = None


class Redrawer:
    """For the frames of one stream, in order."""

    def __init__(self, corrector: Corrector) -> None:
        self._corrector, self._drawer = corrector, LineDrawer()
        self._ocr = open_engine("rapidocr", threads=corrector.threads)
        self._seen: Counter[str] = Counter()
        self._words: list[_DrawnWord] = []
        self._last: Frame | None = None

    def __call__(self, small: Frame, large: Frame) -> Frame:
        """`large` is `small` restored, at any size. Only the luma of drawn words changes."""
        if self._last is None or self._last.size != large.size:
            self._tracker, self._words = LineTracker(self._ocr), []
            self._lines: dict[Track, str] = {}
        elif large.unchanged and not self._tracker.is_waiting:
            return replace(large, y=self._last.y, corrections=self._last.corrections)
        plain, luma = resize(small, large.size).y, large.y.copy()
        self._enlargement = large.size.height / small.size.height
        self._update_words(plain, large.y)
        # A word that is refused once is forgotten, so that it cannot come and go.
        self._words = [w for w in self._words if self._fits(w, plain, large.y)]
        for word in self._words:
            luma[word.mark.box.slices] = word.shown
        corrections = tuple(w.correction._replace(box=w.mark.box) for w in self._words)
        self._last = replace(large, y=luma, corrections=corrections, unchanged=False)
        return self._last

    def _update_words(self, plain: Pixels, restored: Pixels) -> None:
        due = [t for t in self._tracker.update(restored) if t.box.size.height <= _TALLEST]
        boxes = [track.box for track in due]
        self._lines = {t: self._lines[t] for t in self._tracker.tracks if t in self._lines}
        self._words = [w for w in self._words if self._tracker.motion.follow(w.mark)]
        if not boxes:
            return
        recognised = self._corrector.recogniser.read(plain, restored, boxes)
        lines = [
            TextLine(box, line.text if line.foreign <= _MOST_FOREIGN else "", 1)
            for box, line in zip(boxes, recognised, strict=True)
        ]
        others = [TextLine(track.box, text, 1) for track, text in self._lines.items()]
        self._lines |= {track: line.text for track, line in zip(due, lines, strict=True)}
        decided = self._corrector.decide(lines, recognised, others, self._seen)
        with ThreadPoolExecutor(self._corrector.threads) as pool:
            drawn = pool.map(lambda *line: self._draw(plain, restored, *line), boxes, decided)
            for box, words, new in zip(boxes, decided, drawn, strict=True):
                self._replace(box, words, new)

    def _draw(
        self, plain: Pixels, restored: Pixels, line: Box, words: Sequence[Word]
    ) -> list[_DrawnWord]:
        sure = list(filter(_is_sure, words))
        is_untouched = np.array_equal(plain[line.slices], restored[line.slices])
        # Small text that was enlarged is never sharp; other text is if the model left it alone.
        if not sure or (is_untouched and self._enlargement < 2):
            return []
        centres = np.concatenate([word.centres() for word in sure])
        text = "".join(word.text for word in sure)
        inked = [character != " " for character in text]
        area, luma = self._drawer.draw(plain, restored, line, text.replace(" ", ""), centres[inked])
        drawn = []
        for word in sure:
            correction = word.correction(line)
            box = correction.box.grown(1) & area & Box.of(plain)
            if min(box.size) > 2:
                pixels = luma[box.moved(-area.left, -area.top).slices]
                drawn.append(
                    _DrawnWord(correction, self._tracker.motion.mark(box), pixels, _is_number(word))
                )
        return drawn

    def _replace(self, line: Box, words: Sequence[Word], new: list[_DrawnWord]) -> None:
        """On a line that was read again, a word on show stays if it still reads the same."""
        texts, kept, shown = {word.text for word in words}, [], []
        for word in self._words:
            is_on_line = 2 * (word.mark.box & line).area > word.mark.box.area
            if not is_on_line or word.correction.after in texts:
                kept.append(word)
                shown += [word.mark.box] * is_on_line
        free = (
            w
            for w in new
            if all(2 * (w.mark.box & box).area < min(box.area, w.mark.box.area) for box in shown)
        )
        self._words = [*kept, *free]

    def _fits(self, word: _DrawnWord, plain: Pixels, restored: Pixels) -> bool:
        box, is_new = word.mark.box, word.under is None
        under = restored[box.slices]
        if word.under is not None and np.array_equal(under, word.under):
            return True
        word.under, word.shown = under.copy(), faded_in(word.luma, under)
        fit = misfit(word.shown, under, plain[box.slices], self._enlargement)
        if is_new:
            word.correction.scores["fit"] = round(fit, 2)
            return fit <= _FIT
        return fit <= _FIT_ONCE_SHOWN and (
            not word.is_number or self._still_reads(word, plain, restored)
        )

    def _still_reads(self, word: _DrawnWord, plain: Pixels, restored: Pixels) -> bool:
        """One digit can turn into another with hardly a change in the blurred pixels."""
        [line] = self._corrector.recogniser.read(plain, restored, [word.mark.box.grown(-1)])
        [score] = log_likelihoods([line.log_probs], [f" {word.correction.after} "])
        return bool(score > math.log(_SURE_ONCE_SHOWN))


def _is_number(word: Word) -> bool:
    return any(map(str.isdigit, word.text))


def _is_sure(word: Word) -> bool:
    least = _SURE_NUMBER if _is_number(word) else _SURE
    return (
        word.probability > least and FOREIGN not in word.text and any(map(str.isalnum, word.text))
    )
