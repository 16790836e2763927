"""The project's own recogniser, which is trained on damaged screen text and runs as ONNX."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels, Size
from screensr.core.ort import open_session
from screensr.networks.alphabet import FOREIGN, SCRIPTS, STRIP_HEIGHT, SYMBOLS
from screensr.networks.weights import WEIGHTS
from screensr.ocr.ctc import SPACE, best_path, log_likelihoods

MARGIN = 4
"""The columns of a strip on either side of a line's box."""
HEADROOM = 1.25
"""A strip covers at least this many times the height of a line's box."""

_AS_FOREIGN = str.maketrans(dict.fromkeys(SCRIPTS, FOREIGN))


class RecognisedWord(NamedTuple):
    text: str
    box: Box
    probability: float
    """That exactly this word is there, with the spaces around it."""
    steps: slice
    """Its part of the line's `log_probs`, with the spaces around it."""


class RecognisedLine(NamedTuple):
    words: list[RecognisedWord]
    log_probs: np.ndarray
    """(steps, SYMBOLS), for CTC. A space is certain at the first step and at the last."""
    columns: np.ndarray
    """(steps,): the middle of each step, in the page's pixels."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def foreign(self) -> float:
        """The share of its characters that are of another script, and so read as `FOREIGN`."""
        return self.text.count(FOREIGN) / max(1, sum(len(word.text) for word in self.words))

    @property
    def scripts(self) -> Counter[str]:
        """How many of those characters are of each script that it can name."""
        symbols = (SYMBOLS[code] for code in best_path(self.log_probs)[0])
        return Counter(SCRIPTS[symbol] for symbol in symbols if symbol in SCRIPTS)


class Recogniser:
    """Reads Latin text, with accents, from 9 pixels high upwards.

    Example:
        >>> [line] = Recogniser().read(plain, restored, [Box(40, 68, 160, 86)])
        >>> [(word.text, round(word.probability, 2)) for word in line.words]
        [('Total', 1.0), ('253.86', 0.71)]
    """

    def __init__(self, threads: int = 1, model: Path = WEIGHTS / "recogniser.onnx") -> None:
        self._session, self._threads = open_session(model), threads

    def read(self, plain: Pixels, restored: Pixels, boxes: Sequence[Box]) -> list[RecognisedLine]:
        """One result for each box, which holds one line. No line's result depends on another.

        Args:
            plain: The (H, W) luma of the input, enlarged with Lanczos.
            restored: The same after a model, or `plain` again where none has been run.
        """
        with ThreadPoolExecutor(self._threads) as pool:
            seen = list(pool.map(lambda box: self._run(plain, restored, box), boxes))
        spans = [_word_spans(*line, box) for line, box in zip(seen, boxes, strict=True)]
        windows = [line[0][w.steps] for line, words in zip(seen, spans, strict=True) for w in words]
        texts = [f" {word.text} " for words in spans for word in words]
        probs = iter(np.exp(log_likelihoods(windows, texts)).clip(0, 1).tolist())
        scored = [
            [w._replace(text=w.text.translate(_AS_FOREIGN), probability=next(probs)) for w in words]
            for words in spans
        ]
        return [RecognisedLine(words, *line) for words, line in zip(scored, seen, strict=True)]

    def _run(self, plain: Pixels, restored: Pixels, box: Box) -> tuple[np.ndarray, np.ndarray]:
        height = max(STRIP_HEIGHT, round(HEADROOM * box.size.height))
        shrink = height / STRIP_HEIGHT
        size = Size(round(max(0, box.size.width) / shrink) + 2 * MARGIN, STRIP_HEIGHT).rounded_up(4)
        width = round(size.width * shrink)
        corner = (box.left + box.right - width) // 2, (box.top + box.bottom - height) // 2
        area = Box.at(*corner, Size(width, height))
        pair = [
            cv2.resize(cut_strip(page, area), size, interpolation=cv2.INTER_AREA)
            for page in (plain, restored)
        ]
        [[log_probs]] = self._session.run(None, {"strips": np.stack(pair)[None] / np.float32(255)})
        if not np.ptp(pair):  # Training has no strip without ink.
            log_probs[:] = _certain(0)
        space = _certain(SPACE)
        steps = np.arange(-1, len(log_probs) + 1) + 0.5
        return np.vstack([space, log_probs, space]), area.left + steps * width / len(log_probs)


def _certain(code: int) -> np.ndarray:
    """The log probabilities of a step that can only be this symbol. Code 0 is CTC's blank."""
    return np.where(np.arange(len(SYMBOLS)) == code, 0, -np.inf).astype(np.float32)


def cut_strip(page: Pixels, area: Box) -> Pixels:
    """The pixels of an area that may overhang the page, whose edge is then repeated."""
    rows = np.arange(area.top, area.bottom).clip(0, page.shape[0] - 1)
    return page[rows].take(np.arange(area.left, area.right), axis=1, mode="clip")


def word_box(centres: np.ndarray, line: Box) -> Box:
    """Around the characters of a line that have these columns."""
    pitch = (centres[-1] - centres[0]) / max(1, len(centres) - 1)
    reach = max(0.65 * pitch, 0.25 * line.size.height)
    return line._replace(left=round(centres[0] - reach), right=round(centres[-1] + reach))


def _word_spans(log_probs: np.ndarray, columns: np.ndarray, box: Box) -> list[RecognisedWord]:
    """The words of the likeliest path, with no probability yet."""
    codes, starts, stops = best_path(log_probs)
    centres = (columns[starts] + columns[stops - 1]) / 2
    letters = np.flatnonzero(codes != SPACE)
    groups = np.split(letters, np.flatnonzero(np.diff(letters) > 1) + 1) if len(letters) else []
    words = []
    for number, group in enumerate(groups):
        start = stops[groups[number - 1][-1]] if number else 0
        stop = starts[groups[number + 1][0]] if number + 1 < len(groups) else len(log_probs)
        text = "".join(SYMBOLS[code] for code in codes[group])
        place = word_box(centres[group], box)
        words.append(RecognisedWord(text, place, 0, slice(int(start), int(stop))))
    return words
