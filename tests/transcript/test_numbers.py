"""Choosing a number's reading, from made-up outputs of the recogniser."""

import numpy as np
import pytest

from screensr.core.frame import Box
from screensr.networks.alphabet import SYMBOLS, symbol_codes
from screensr.ocr.recogniser import RecognisedLine, RecognisedWord
from screensr.transcript.number_formats import formats_of
from screensr.transcript.numbers import choose_numbers, digit_strings


class NoOpinion:
    def probs_of(self, characters, lines):
        return [np.zeros((1, len(characters))) for _ in lines]


def chosen(texts, doubts):
    """A column. Each character of `doubts` may be another with this probability."""
    lines, boxes = [], [Box(10, 20 * n, 90, 20 * n + 14) for n in range(len(texts))]
    for text, box in zip(texts, boxes, strict=True):
        probs = np.full((2 * len(text) + 4, len(SYMBOLS)), 1e-9)
        probs[1::2, 0] = 1
        for step, character in enumerate(f" {text} "):
            other, share = doubts.get(character, (character, 0))
            probs[2 * step, symbol_codes(other) or 0] = share
            probs[2 * step, symbol_codes(character)] = 1 - share
        word = RecognisedWord(text, box, 1, slice(0, len(probs)))
        lines.append(RecognisedLine([word], np.log(probs), np.arange(len(probs))))
    result = choose_numbers(NoOpinion(), np.zeros((200, 100), np.uint8), lines, boxes)
    return [(line.text, line.words[0].probability) for line in result]


def test_a_blurred_comma_follows_its_column():
    texts = ["1,204,500", "9.211", "571", "17,229", "839.382"]
    found = chosen(texts, {".": (",", 0.2)})
    assert [text for text, _ in found] == [text.replace(".", ",") for text in texts]


def test_what_is_plain_to_see_stays_whatever_the_column():
    texts = ["12.50", "3.75", "8.00", "1999", "+6.60", "3.11.9", "12px", "(4.25)"]
    assert [text for text, _ in chosen(texts, {"+": ("", 0.1), "p": ("", 0.01)})] == texts


def test_a_column_never_settles_a_doubtful_digit():
    found = chosen(["33.33", "33.33", "33.33", "38.33"], {"8": ("3", 0.4)})
    assert found[-1] == ("38.33", pytest.approx(0.6, abs=0.01))


@pytest.mark.parametrize("text", ["$1,204.25", "1.204,25", "84.1%", "6312757", "04:29:53"])
def test_a_format_writes_its_own_digits_back(text):
    digits = "".join(filter(str.isdigit, text))
    assert {written.render(digits) for written in formats_of(text)} == {text}


def test_a_repeated_digit_needs_a_gap():
    probs = np.zeros((3, 10))
    probs[:, 7] = [1, 0.25, 1]
    assert digit_strings(probs)["77"] == pytest.approx(0.75)
    assert digit_strings(probs)["7"] == pytest.approx(0.25)
