"""Character errors. Counts are summed first and divided last."""

import unicodedata
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

NORMALISATION = "Unicode NFKC; runs of white space become one space; case and punctuation count"


def normalise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


class ErrorCount(NamedTuple):
    edits: int = 0
    characters: int = 0

    @property
    def rate(self) -> float | None:
        return self.edits / self.characters if self.characters else None


def count_errors(truth: str, reading: str) -> ErrorCount:
    truth = normalise(truth)
    return ErrorCount(Levenshtein.distance(truth, normalise(reading)), len(truth))


def confusions(truth: str, reading: str) -> list[tuple[str, str]]:
    """Each edit as the true character and the one read; either may be empty."""
    truth, reading = normalise(truth), normalise(reading)
    return [
        (
            "" if edit.tag == "insert" else truth[edit.src_pos],
            "" if edit.tag == "delete" else reading[edit.dest_pos],
        )
        for edit in Levenshtein.editops(truth, reading)
    ]


def count_digit_errors(truth: str, reading: str) -> ErrorCount:
    """The edits that lose, change or invent a digit, over the true digits."""
    edits = sum(true.isdigit() or read.isdigit() for true, read in confusions(truth, reading))
    return ErrorCount(edits, sum(map(str.isdigit, normalise(truth))))


def differences(truth: str, reading: str) -> list[tuple[bool, str, str]]:
    """Aligned stretches: whether they agree, the true text and the text read."""
    truth, reading = normalise(truth), normalise(reading)
    return [
        (op.tag == "equal", truth[op.src_start : op.src_end], reading[op.dest_start : op.dest_end])
        for op in Levenshtein.opcodes(truth, reading)
    ]
