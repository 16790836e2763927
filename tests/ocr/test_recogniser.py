"""The shipped recogniser, on rendered lines."""

from random import Random

import numpy as np
import pytest

from screensr.benchmark.degradation import Degradation, h265
from screensr.core.frame import Box, Size
from screensr.ocr.recogniser import Recogniser
from screensr.synth.fonts import font_book
from screensr.synth.glyphs import Pen
from screensr.synth.page import Page
from screensr.video.convert import from_rgb, resize


def write(texts, size=14, paper=(255, 255, 255), ink=(40, 40, 40)):
    page = Page(Size(36 * size, (2 * len(texts) + 1) * size).rounded_up(6), paper)
    pen = Pen(font_book(False)["sans"][0].regular, size, "light")
    for number, text in enumerate(texts):
        page.write(10, size // 2 + 2 * size * number, [(text, ink)], pen, "prose")
    return from_rgb(np.asarray(page.image)), page.lines


def read(frame, lines):
    return Recogniser().read(frame.y, frame.y, [line.box for line in lines])


@pytest.mark.parametrize("size", [12, 20, 48])
@pytest.mark.parametrize("colours", [((255, 255, 255), (0, 0, 0)), ((30, 30, 60), (200, 200, 90))])
def test_it_reads_prose_numbers_and_code_at_any_size(size, colours):
    texts = ["The baker opens early", "Total -67,876.77 or 84.1%", 'f(self._x[2], "ok")']
    assert [line.text for line in read(*write(texts, size, *colours))] == texts


def test_it_reads_accents_in_small_text():
    """Most of its training was at this size. Larger accents need RapidOCR's second opinion."""
    texts = ["Der Bäcker öffnet früh, señor"]
    assert [line.text for line in read(*write(texts, 12))] == texts


def test_a_word_has_its_own_box():
    frame, [line] = write(["Quarterly revenue 253.86"])
    [found] = read(frame, [line])
    edges = [line.box.left + line.edges[n] for n in (0, 9, 10, 17, 18, 24)]
    assert [x for word in found.words for x in word.box[::2]] == pytest.approx(edges, abs=3)


@pytest.mark.parametrize(
    ("text", "script"), [("Открыть новый документ", "Cyrillic"), ("Άνοιγμα νέου εγγράφου", "Greek")]
)
def test_it_names_another_script_and_makes_no_latin_of_it(text, script):
    [line] = read(*write([text]))
    assert line.foreign > 0.9
    assert line.scripts.most_common(1)[0][0] == script


def test_a_damaged_number_is_right_at_least_as_often_as_its_probability_says():
    """On a picture that no model has restored, it is more cautious than it need be."""
    random = Random(0)
    texts = [" ".join(f"{random.uniform(10, 999):.2f}" for _ in range(5)) for _ in range(30)]
    frame, lines = write(texts, 12)
    plain = resize(next(Degradation(h265(27)).apply([frame])), frame.size)
    words = [
        (word.probability, word.text in line.text.split())
        for line, found in zip(lines, read(plain, lines), strict=True)
        for word in found.words
    ]
    probabilities, right = map(np.array, zip(*words, strict=True))
    assert 0.3 < right.mean() < 0.98
    assert probabilities[~right].mean() < probabilities[right].mean()
    assert right.mean() / 2 < probabilities.mean() < right.mean() + 0.1
    assert right[probabilities > 0.97].all()


def test_blank_empty_and_overhanging_boxes_have_no_words():
    page = np.full((40, 60), 200, np.uint8)
    boxes = [Box(5, 5, 50, 20), Box(9, 9, 9, 9), Box(-20, 30, 90, 55)]
    assert [line.words for line in Recogniser().read(page, page, boxes)] == [[], [], []]
