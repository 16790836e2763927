"""Whether errors can be told from the truth: by OCR's confidence, and by a model's doubt."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from screensr.benchmark.levels import Level
from screensr.ocr.cer import count_errors, normalise
from screensr.ocr.engine import Reading

CONFIDENT = 0.9
MOST_DOUBTED = 0.2

type ByLevel = Mapping[Level | None, Sequence[Reading]]


def _numbers(text: str) -> Counter[str]:
    return Counter(re.findall(r"\d+", normalise(text)))


def misleading_numbers(truths: Sequence[str], readings: ByLevel) -> float | None:
    """The share of the numbers that are read as other numbers, in lines read with confidence."""
    true = [_numbers(text) for text in truths]
    misleading = sum(
        min((numbers - read).total(), (read - numbers).total())
        for row in readings.values()
        for numbers, reading in zip(true, row, strict=True)
        if reading.confidence >= CONFIDENT
        for read in [_numbers(reading.text)]
    )
    total = len(readings) * sum(numbers.total() for numbers in true)
    return misleading / total if total else None


def errors_in_most_doubted(
    truths: Sequence[str], readings: ByLevel, doubts: Mapping[Level | None, Sequence[float]]
) -> float | None:
    """The share of the edits that lies in the most doubted fifth of the characters. Each level is
    ranked by itself, since telling a high QP from a low one would be no feat."""
    shares = []
    for level, row in readings.items():
        counts = np.array([count_errors(t, r.text) for t, r in zip(truths, row, strict=True)])
        edits, characters = counts[np.argsort(doubts[level])[::-1]].cumsum(0).T
        if edits[-1]:
            found = np.interp(MOST_DOUBTED * characters[-1], [0, *characters], [0, *edits])
            shares.append(float(found / edits[-1]))
    return fmean(shares) if shares else None
