import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from drawing import grey, written

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box
from screensr.ocr.engine import cut_out, read_regions
from screensr.ocr.engines import ENGINES, open_engine
from screensr.ocr.lines import in_rows, read_page

LINES = ["Invoice 4827 is overdue", "Total amount 965"]


@pytest.mark.parametrize("name", ENGINES)
def test_each_engine_reads_and_finds_lines_light_or_dark(name, easyocr_weights):
    ocr = open_engine(name, device="cpu")
    page = written(LINES, size=(288, 72))
    light, boxes = grey(page), [line.box for line in page.lines]
    both = cut_out(light, Box.enclosing(boxes))
    blank = np.full((20, 90), 255, np.uint8)
    crops = [blank, cut_out(255 - light, boxes[1]), both]
    assert [r.text for r in read_regions(ocr, crops)] == ["", LINES[1], "\n".join(LINES)]
    found = ocr.detect(light)
    assert all(max((box & other).area for other in found) > 0.7 * box.area for box in boxes)
    with pytest.raises(ScreensrError, match="language zz"):
        open_engine(name, "zz")


def test_another_language():
    page = grey(written(["Größe für Übung"], size=(224, 64)))
    assert [line.text for line in read_page(open_engine("rapidocr", "de"), page)] == [
        "Größe für Übung"
    ]


def test_tesseract_takes_a_script_in_place_of_a_language(monkeypatch):
    listing = os.popen("tesseract --list-langs").read()
    Path("data/script").mkdir(parents=True)
    shutil.copy(Path(listing.split('"')[1], "eng.traineddata"), "data/script/Latin.traineddata")
    monkeypatch.setenv("TESSDATA_PREFIX", "data")
    lines = read_page(open_engine("tesseract", "script/Latin"), grey(written(LINES)))
    assert [line.text for line in lines] == LINES


def test_easyocr_stays_off_a_gpu_that_it_was_not_given(monkeypatch, easyocr_weights):
    asked = []
    monkeypatch.setattr("easyocr.Reader", lambda languages, gpu, **_: asked.append(gpu))
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    open_engine("easyocr", device="cpu")
    assert asked == [False]


@pytest.mark.parametrize("top", range(0, 16, 3))
def test_a_row_is_a_row_at_any_height_on_the_page(top):
    row = [Box(0, top + 3, 30, top + 13), Box(40, top, 70, top + 10), Box(80, top, 99, top + 13)]
    below = [box.moved(0, 15) for box in row]
    assert in_rows((row + below)[::-1], lambda box: box) == [row, below]
