"""Choosing among the readings of each number.

Blur takes a point for a comma, or hides it, long before it hides a digit. So each likely string of
digits is written in each likely format, and three things decide: the own recogniser, RapidOCR's
view of the digits alone, and the format of the other numbers in the column. Nothing favours one
digit over another except the pixels.
"""

import itertools
import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from screensr.core.frame import Box, Pixels
from screensr.networks.alphabet import symbol_codes
from screensr.ocr.ctc import log_likelihoods
from screensr.ocr.engine import cut_out
from screensr.ocr.engines.rapid import RapidOcr
from screensr.ocr.recogniser import RecognisedLine, RecognisedWord
from screensr.transcript.confidence import CLEAR
from screensr.transcript.number_formats import Amount, Format, Pattern, formats_of, is_number
from screensr.transcript.second_opinion import around

_BEAM = 6
_OTHER_WEIGHT, _OTHER_FLOOR = 0.45, 0.003
"""The power to which RapidOCR's probability counts, and the least that it is taken to be."""
_MALFORMED, _RARE, _COLUMN = 0.03, 0.3, 300
"""Prior odds against a well-formed number's 1. A column's one format adds the last."""
_PER_DIGIT = 4
"""CTC drops a digit whose probability is shared among several, so each one more gains this."""
_UNLISTED = 1e-4
"""The likelihood that stands for all the readings that were not tried."""
_LOOK_ALIKES = str.maketrans("OoDlIiSsBZ", "0001115582")
_PARTS = re.compile(r"""([(\["'=#~<>]*)([-+±]?)(.*?)([)\]"',.;:]*)""")


@dataclass
class _Number:
    line: int
    run: slice
    words: list[RecognisedWord]
    window: np.ndarray
    other: dict[str, float] | None = None
    """RapidOCR's probability of each string of digits, if it was asked."""
    likelihoods: dict[str, float] = field(default_factory=dict)
    posterior: dict[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def box(self) -> Box:
        return Box.enclosing(word.box for word in self.words)

    def respellings(self) -> set[str]:
        """What was read, with other punctuation."""
        lead, sign, core, trail = _parts(self.text)
        marks = [(",", ".", ":") if c in ",.: " else (c,) for c in core]
        cores = itertools.islice(map("".join, itertools.product(*marks)), 81)
        return {self.text} | {lead + sign + c + trail for c in cores if formats_of(c)}

    def rewritings(self, formats: Sequence[Format]) -> set[str]:
        """Each likely string of digits in these formats, and in the place of those read."""
        lead, sign, core, trail = _parts(self.text)
        own = digit_strings(np.exp(self.window[:, symbol_codes(string.digits)]))
        strings = {*own, *(self.other or ()), _digits(core.translate(_LOOK_ALIKES))} - {""}
        as_read = Pattern(re.sub(r"\d", "#", re.sub("[{}#]", "", core)))
        cores = {c for d in strings for f in (*formats, as_read) if (c := f.render(d))}
        ends = {(lead + sign, trail), (sign, ""), (sign or "-", "")}
        return {before + core + after for core in cores for before, after in ends}

    def weigh(self, column: Counter[Format]) -> None:
        """`column` has each format's share of the other numbers there."""
        weights = {text: p * _prior(text, column) for text, p in self.likelihoods.items()}
        unlisted = _UNLISTED * (1 + _COLUMN * max(column.values(), default=0))
        total = sum(weights.values()) + unlisted * self.support(None)
        self.posterior = {text: weight / total for text, weight in weights.items()}

    def support(self, digits: str | None) -> float:
        if self.other is None:
            return 1
        return float(max(self.other.get(digits or "", 0), _OTHER_FLOOR) ** _OTHER_WEIGHT)

    def formats(self) -> Counter[Format]:
        """The probability that it fits each format."""
        shares = Counter[Format]()
        for text, probability in self.posterior.items():
            shares.update(dict.fromkeys(formats_of(_parts(text)[2]), probability))
        return shares


def _parts(text: str) -> tuple[str, ...]:
    """Opening punctuation, the sign, the number, and closing punctuation."""
    match = _PARTS.fullmatch(text)
    assert match
    return match.groups()


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _prior(text: str, column: Counter[Format]) -> float:
    lead, _, core, trail = _parts(text)
    formats = formats_of(core)
    if not formats:
        has_unit = not re.fullmatch(r"[\d,.:$€£¥% ]*", core)
        is_several = all(formats_of(_parts(word)[2]) for word in text.split())
        return 1 if is_several else _RARE if has_unit else _MALFORMED
    fit = 0 if lead or trail else max(column[f] for f in formats)
    return (_RARE if all(map(_is_rare, formats)) else 1) * (1 + _COLUMN * fit)


def _is_rare(written: Format) -> bool:
    """A decimal comma, or three decimals, which look just like thousands."""
    return isinstance(written, Amount) and (
        written.point == "," or written.group == "." or written.decimals == 3
    )


def digit_strings(probs: np.ndarray) -> dict[str, float]:
    """The likeliest strings in CTC's (steps, 10) probabilities of the digits, by beam search."""
    beams = {"": (1.0, 0.0)}  # The probability of ending in anything else, and in the last digit.
    for step in probs.tolist():
        likely = [(str(digit), p) for digit, p in enumerate(step) if p > 1e-3]
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (closed, open_) in beams.items():
            grown[text][0] += (closed + open_) * max(0, 1 - sum(step))
            for digit, p in likely:
                repeats = text.endswith(digit)
                grown[text][1] += open_ * p * repeats
                grown[text + digit][1] += (closed + open_ * (not repeats)) * p
        best = sorted(grown.items(), key=lambda item: -sum(item[1]))[:_BEAM]
        beams = {text: (closed, open_) for text, (closed, open_) in best}
    return {text: sum(ways) for text, ways in beams.items()}


def choose_numbers(
    ocr: RapidOcr, page: Pixels, lines: Sequence[RecognisedLine], boxes: Sequence[Box]
) -> list[RecognisedLine]:
    """The same lines, with each number's best reading and its probability."""
    numbers = [
        _Number(n, run, words, line.log_probs[words[0].steps.start : words[-1].steps.stop])
        for n, line in enumerate(lines)
        for run in _runs(line)
        for words in [line.words[run]]
    ]
    doubted = [n for n in numbers if math.prod(word.probability for word in n.words) < CLEAR]
    crops = [cut_out(page, around(lines[n.line].words, n.run, boxes[n.line])) for n in doubted]
    for number, probs in zip(doubted, ocr.probs_of(string.digits, crops), strict=True):
        number.other = digit_strings(probs)
    _score(numbers, [number.respellings() for number in numbers])
    neighbours = _neighbours(numbers, lines)
    for _ in range(3):
        columns = _weigh(numbers, neighbours)
    likely = (
        [f for f, share in (column + number.formats()).most_common(3) if share > 0.1]
        for number, column in zip(numbers, columns, strict=True)
    )
    _score(numbers, list(map(_Number.rewritings, numbers, likely, strict=True)))
    for _ in range(2):
        _weigh(numbers, neighbours)
    words = [list(line.words) for line in lines]
    for number in reversed(numbers):
        text, probability = max(number.posterior.items(), key=lambda item: item[1])
        chosen = (
            number.words
            if text == number.text
            else [number.words[0]._replace(text=text, box=number.box)]
        )
        words[number.line][number.run] = [w._replace(probability=probability) for w in chosen]
    return [line._replace(words=new) for line, new in zip(lines, words, strict=True)]


def _runs(line: RecognisedLine) -> list[slice]:
    """Its numbers. A point that was read as a space does not end one."""
    runs: list[slice] = []
    for n, word in enumerate(line.words):
        if not is_number(word.text):
            continue
        before = line.words[n - 1]
        is_near = word.box.left - before.box.right < 0.25 * word.box.size.height
        joins = runs and runs[-1].stop == n and is_near and before.text[-1].isdigit()
        runs.append(slice(runs.pop().start if joins else n, n + 1))
    return runs


def _score(numbers: list[_Number], readings: list[set[str]]) -> None:
    pairs = [
        (number, text)
        for number, texts in zip(numbers, readings, strict=True)
        for text in sorted(texts - number.likelihoods.keys())
    ]
    scores = log_likelihoods([n.window for n, _ in pairs], [f" {text} " for _, text in pairs])
    for (number, text), score in zip(pairs, scores.tolist(), strict=True):
        digits = _digits(text)
        extra = len(digits) - len(_digits(number.text))
        number.likelihoods[text] = math.exp(score) * number.support(digits) * _PER_DIGIT**extra


def _neighbours(numbers: list[_Number], lines: Sequence[RecognisedLine]) -> np.ndarray:
    """Which numbers stand above or below each other in lines that hold nothing but numbers."""
    left, top, right, _ = np.array([number.box for number in numbers]).reshape(-1, 4).T
    is_cell = np.array([all(is_number(w.text) for w in lines[n.line].words) for n in numbers], bool)
    overlap = (left[:, None] < right - 4) & (left < right[:, None] - 4) & (top[:, None] != top)
    return np.asarray(overlap & is_cell & is_cell[:, None])


def _weigh(numbers: list[_Number], neighbours: np.ndarray) -> list[Counter[Format]]:
    """One round in which each number takes its neighbours' formats into account."""
    own = [number.formats() for number in numbers]
    formats = list({f: None for shares in own for f in shares})
    table = np.array([[shares[f] for f in formats] for shares in own]).reshape(
        len(own), len(formats)
    )
    shares = neighbours @ table / (neighbours.sum(1, keepdims=True) + 2)
    columns = [
        Counter({f: s for f, s in zip(formats, row, strict=True) if s > 0.02})
        for row in shares.tolist()
    ]
    for number, column in zip(numbers, columns, strict=True):
        number.weigh(column)
    return columns
