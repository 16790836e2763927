"""Asking RapidOCR about the words that the own recogniser doubts.

RapidOCR knows more fonts but less of the damage, and is many times slower. Its reading of a word
multiplies the odds that the own recogniser gives that reading.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.networks.alphabet import FOREIGN
from screensr.ocr.ctc import log_likelihoods
from screensr.ocr.engine import Ocr, true_runs
from screensr.ocr.lines import TextLine, read_boxes, share_out
from screensr.ocr.recogniser import RecognisedLine, RecognisedWord
from screensr.transcript.confidence import CLEAR, log_odds
from screensr.transcript.number_formats import is_number
from screensr.transcript.scripts import HAN, count_letters

_WEIGHT = 0.8
"""Of RapidOCR's log odds, up to `_MOST_ODDS`."""
_MOST_ODDS = 7
_UNSEEN = 0.002
"""The least share of its doubt that the own recogniser is taken to leave for any other reading."""
_LOST, _GUESSWORK = 0.01, 0.2
"""Beliefs below which the own recogniser has lost a restored line, and any other."""
LARGE = 28
"""The height in pixels from which a line needs no restoring, and RapidOCR is the better reader."""
_LOST_IF_LARGE = 0.6
_STRAY = 0.1
"""A smaller share of foreign characters is a misreading."""
_SHORTEST_FOREIGN = 5
_LEGIBLE = 0.7
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def take_over(
    ocr: Ocr, page: Pixels, lines: Sequence[RecognisedLine], boxes: Sequence[Box], is_restored: bool
) -> dict[int, TextLine]:
    """RapidOCR's reading of whole lines that only it makes sense of, by their place in `lines`."""
    least = _LOST if is_restored else _GUESSWORK
    lost = [
        n
        for n, (line, box) in enumerate(zip(lines, boxes, strict=True))
        if line.foreign < _STRAY
        and _belief(line.words) < (least if box.size.height < LARGE else _LOST_IF_LARGE)
        and box.size.width > box.size.height
    ]
    readings = zip(lost, read_boxes(ocr, page, [boxes[n] for n in lost]), strict=True)
    return {
        n: other._replace(text=other.text.translate(_STRAIGHT_QUOTES))
        for n, other in readings
        if other.confidence > _LEGIBLE and _is_whole(other, lines[n].words) and not _is_icon(other)
    }


def _belief(words: Sequence[RecognisedWord]) -> float:
    """The mean probability of a character's word."""
    return sum(w.probability * len(w.text) for w in words) / max(1, sum(len(w.text) for w in words))


def _is_whole(other: TextLine, own: Sequence[RecognisedWord]) -> bool:
    """RapidOCR passes over the letters of a script that it lacks."""
    read = len(other.text.replace(" ", ""))
    return count_letters(HAN, other.text) > 1 or 2 * read >= max(
        3 * (not own), sum(len(w.text) for w in own)
    )


def _is_icon(other: TextLine) -> bool:
    """An icon or a slashed zero comes out as one Chinese character."""
    return 0 < count_letters(HAN, other.text) < max(2, 0.3 * len(other.text))


def reconsider(
    ocr: Ocr, page: Pixels, lines: Sequence[RecognisedLine], boxes: Sequence[Box]
) -> list[RecognisedLine]:
    """The same lines, with each run of doubted words confirmed, doubted more, or replaced."""
    runs = [(n, run) for n, line in enumerate(lines) if not line.foreign for run in _doubted(line)]
    readings = read_boxes(ocr, page, [around(lines[n].words, run, boxes[n]) for n, run in runs])
    words = [list(line.words) for line in lines]
    for (n, run), reading in reversed(list(zip(runs, readings, strict=True))):
        words[n][run] = _weighed(lines[n], words[n][run], reading)
    return [line._replace(words=new) for line, new in zip(lines, words, strict=True)]


def _doubted(line: RecognisedLine) -> list[slice]:
    doubted = [w.probability < CLEAR and not is_number(w.text) for w in line.words]
    return [slice(*run) for run in true_runs(np.array(doubted, bool))]


def around(words: list[RecognisedWord], run: slice, line: Box) -> Box:
    """A run's part of its line, out to the middle of the spaces at its ends."""
    gaps = ((a.box.right + b.box.left) // 2 for a, b in itertools.pairwise(words))
    edges = [line.left, *gaps, line.right]
    left = min(max(edges[run.start], line.left), line.right - 1)
    return line._replace(left=left, right=max(left + 1, min(edges[run.stop], line.right)))


def _weighed(
    line: RecognisedLine, own: list[RecognisedWord], other: TextLine
) -> list[RecognisedWord]:
    texts = other.text.translate(_STRAIGHT_QUOTES).split()
    if not _is_whole(other, own):
        length = sum(character.isalpha() for word in own for character in word.text)
        is_foreign = length > _SHORTEST_FOREIGN and _belief(own) < _GUESSWORK
        return [w._replace(text=FOREIGN * len(w.text)) for w in own] if is_foreign else own
    if _is_icon(other):
        return own
    factor = math.exp(_WEIGHT * min(_MOST_ODDS, max(0, log_odds(other.confidence))))
    if len(texts) == len(own):
        pairs = [([word], [text]) for word, text in zip(own, texts, strict=True)]
    else:
        pairs = [(own, texts)]
    return [word for words, rivals in pairs for word in _chosen(line, words, rivals, factor)]


def _chosen(
    line: RecognisedLine, own: list[RecognisedWord], texts: list[str], factor: float
) -> list[RecognisedWord]:
    steps, box = slice(own[0].steps.start, own[-1].steps.stop), Box.enclosing(w.box for w in own)
    held = math.prod(word.probability for word in own)
    [score] = log_likelihoods([line.log_probs[steps]], [f" {' '.join(texts)} "])
    rival = min(1, max(math.exp(score), _UNSEEN * (1 - held)))
    total = factor * rival + 1 - rival
    if factor * rival < held:
        return [word._replace(probability=word.probability / total) for word in own]
    boxes = [word.box for word in own] if len(own) == len(texts) else share_out(box, texts)
    probability = factor * rival / total
    return [
        RecognisedWord(text, place, probability, steps)
        for text, place in zip(texts, boxes, strict=True)
    ]
