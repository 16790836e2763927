"""From a line's box to its words, each with a box and a confidence."""

import difflib
import itertools
import string
import unicodedata
from collections.abc import Sequence

import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.core.machine import cores
from screensr.networks.alphabet import FOREIGN
from screensr.ocr.detection import inked_columns, refitted
from screensr.ocr.engine import Ocr
from screensr.ocr.engines.rapid import RapidOcr
from screensr.ocr.lines import TextLine, read_boxes, share_out
from screensr.ocr.recogniser import RecognisedLine, Recogniser
from screensr.transcript.confidence import CLEAR, SURE, calibrated
from screensr.transcript.lines import Line, Word
from screensr.transcript.numbers import choose_numbers
from screensr.transcript.recording import Sample
from screensr.transcript.scripts import HAN, UNKNOWN, ScriptReader, count_letters
from screensr.transcript.second_opinion import LARGE, reconsider, take_over

_MEANINGFUL = string.digits + "()[]{}=:"
_SURE_OF_OTHERS = 0.995
"""Another engine's confidence in a line, above which its words in other scripts are sure."""


class LineReader:
    """Reads with the project's own recogniser, or with a `chosen` engine.

    Either way it is the own recogniser that places the words and says how likely each is.
    """

    def __init__(self, rapid: RapidOcr, chosen: Ocr | None = None) -> None:
        self._recogniser, self._rapid, self._chosen = Recogniser(cores()), rapid, chosen
        self.scripts = ScriptReader(rapid)

    def read(
        self, sample: Sample, boxes: Sequence[Box]
    ) -> tuple[Pixels, list[Line | None], list[Box]]:
        """Restoring costs far more than reading, so only lines that leave doubt are restored.

        Returns:
            The page that was read; for each box its line, or None if it holds no text that can be
            read; and the boxes that were restored.
        """
        plain = restored = sample.plain
        boxes = list(boxes)
        seen = self._recogniser.read(plain, plain, boxes)
        hard = [n for n, box in enumerate(boxes) if self._chosen or _is_hard(seen[n], box)]
        if hard_boxes := [boxes[n] for n in hard]:
            restored = sample.restored_in(hard_boxes)
            tight = [refitted(restored, box) for box in hard_boxes]
            again = self._recogniser.read(plain, restored, tight)
            for n, box, line in zip(hard, tight, again, strict=True):
                boxes[n], seen[n] = box, line
        if self._chosen:
            others = dict(enumerate(read_boxes(self._chosen, restored, boxes)))
        else:
            others = take_over(
                self._rapid, restored, seen, boxes, not np.array_equal(plain, restored)
            )
            seen = [line._replace(words=[]) if n in others else line for n, line in enumerate(seen)]
            seen = choose_numbers(self._rapid, restored, seen, boxes)
            seen = reconsider(self._rapid, restored, seen, boxes)
        words = [_words(line, restored, box) for line, box in zip(seen, boxes, strict=True)]
        for n, other in others.items():
            words[n] = respelled(words[n], other)
        if not self._chosen:
            scripts = list(map(_script, seen))
            for script in filter(None, set(scripts)):
                numbers = [n for n, other in enumerate(scripts) if other == script]
                lines = self.scripts.read(script, restored, [boxes[n] for n in numbers])
                for n, reading in zip(numbers, lines, strict=True):
                    words[n] = self._in_script(script, words[n], reading)
        return restored, list(map(_without_scraps, words)), hard_boxes

    def _in_script(self, script: str, own: list[Word], line: TextLine | None) -> list[Word]:
        letters = sum(word.text.count(FOREIGN) for word in own)
        if line and (letters > 1 or script != HAN or line.confidence > _SURE_OF_OTHERS):
            return respelled(own, line)
        if letters > 2:
            self.scripts.unread[script] += 1
            return []
        # So few are an icon or a symbol, and the words beside them stand.
        return [word for word in own if FOREIGN not in word.text]


def _is_hard(line: RecognisedLine, box: Box) -> bool:
    doubted = min((word.probability for word in line.words), default=0) < CLEAR
    return box.size.height < LARGE and (doubted or line.foreign > 0)


def _script(line: RecognisedLine) -> str | None:
    if not line.foreign:
        return None
    return next((script for script, _ in line.scripts.most_common(1)), UNKNOWN)


def _words(line: RecognisedLine, page: Pixels, box: Box) -> list[Word]:
    """With boxes that fit the ink, which is finer than the recogniser's steps."""
    inked = inked_columns(page, box)
    gaps = [(a.box.right + b.box.left) // 2 - box.left for a, b in itertools.pairwise(line.words)]
    edges = np.clip([0, *gaps, len(inked)], 0, len(inked)).tolist()
    words = []
    for word, (start, stop) in zip(line.words, itertools.pairwise(edges), strict=False):
        columns = box.left + start + np.flatnonzero(inked[start:stop])
        place = word.box
        if len(columns):
            place = box._replace(left=int(columns[0]), right=int(columns[-1]) + 1)
        confidence = calibrated(word.text, word.probability)
        words.append(
            Word(text=word.text, box=place, sure=confidence >= SURE, confidence=confidence)
        )
    return words


def respelled(own: Sequence[Word], other: TextLine) -> list[Word]:
    """Another reading's words. Those that `own` has too keep its boxes and confidence."""
    texts = unicodedata.normalize("NFC", other.text).split()
    matcher = difflib.SequenceMatcher(None, [word.text for word in own], texts, False)
    words: list[Word] = []
    for tag, start, stop, first, last in matcher.get_opcodes():
        old, new = own[start:stop], texts[first:last]
        if tag == "equal":
            words += old
            continue
        left = words[-1].box.right if words else other.box.left
        right = own[stop].box.left if stop < len(own) else other.box.right
        room = other.box._replace(left=left, right=max(left + 1, right))
        room = Box.enclosing(word.box for word in old) if old else room
        boxes = [word.box for word in old] if len(old) == len(new) else share_out(room, new)
        # Where the own recogniser knows the script, it has just disagreed.
        is_foreign = any(FOREIGN in word.text for word in old) or count_letters(HAN, other.text)
        confidence = round(other.confidence * (1 if is_foreign else 0.5), 4)
        sure = confidence > _SURE_OF_OTHERS
        words += [
            Word(text=text, box=box, sure=sure, confidence=confidence)
            for text, box in zip(new, boxes, strict=True)
        ]
    return words


def _without_scraps(words: list[Word]) -> Line | None:
    """An icon or a photograph reads as a character or two, with no conviction."""

    def is_scrap(word: Word) -> bool:
        return len(word.text) == 1 and word.text not in _MEANINGFUL and word.confidence < 0.3

    words = [w for n, w in enumerate(words) if 0 < n < len(words) - 1 or not is_scrap(w)]
    characters = sum(character.isalnum() for word in words for character in word.text)
    best = max((word.confidence for word in words), default=0)
    is_meaningful = all(character in _MEANINGFUL for word in words for character in word.text)
    least = 0 if characters > 2 else 0.1 if characters == 2 or is_meaningful else 0.5
    if not words or best < least:
        return None
    return Line.of(words)
