"""Finding lines, and following them from page to page."""

import numpy as np
import pytest
from drawing import grey, write, written

from screensr.core.frame import Box
from screensr.ocr.detection import areas, find_lines
from screensr.ocr.engines import open_engine
from screensr.ocr.tracker import LineTracker

LINES = ["Invoice 4827 is overdue", "Total amount 965", "Signed by the clerk"]


@pytest.fixture(scope="module")
def ocr():
    return open_engine("rapidocr")


def assert_close(boxes, page, slack=3):
    wanted = sorted(line.box for line in page.lines)
    assert len(boxes) == len(wanted)
    for box in wanted:
        assert min(np.abs(np.subtract(box, other)).max() for other in boxes) <= slack


@pytest.mark.parametrize("ink", [0, 240])
def test_boxes_fit_the_ink_however_faint(ocr, ink):
    page = written(LINES, ink=(ink,) * 3)
    assert_close(find_lines(ocr, grey(page), Box(0, 0, 360, 200)), page)


def test_cells_are_cut_at_a_rule_and_a_lone_bracket_is_found(ocr):
    page = written([])
    for y in (20, 44, 68):
        write(page, 40, y, "1204.50", 14)
        write(page, 112, y, "Paper", 14)
    page.draw.line((105, 0, 105, 99), (170,) * 3)
    write(page, 40, 120, "}", 14)
    assert_close(find_lines(ocr, grey(page), Box(0, 0, 360, 200)), page)


@pytest.mark.parametrize("seed", range(5))
def test_areas_cover_what_is_marked_and_do_not_overlap(seed):
    marked = np.random.default_rng(seed).random((60, 80)) < 0.01
    cover = np.zeros(marked.shape, int)
    for box in areas(marked, 2):
        cover[box.slices] += 1
    assert cover.max() == 1
    assert cover[marked].all()


def test_a_line_is_due_once_and_then_followed(ocr):
    tracker = LineTracker(ocr, settle=0)
    first = tracker.update(grey(written(LINES[:2], top=100)))
    assert len(first) == 2
    assert tracker.update(grey(written(LINES[:2], top=100))) == []
    [new] = tracker.update(grey(page := written(LINES, top=63)))
    assert tracker.tracks == [*first, new]
    assert [track.step for track in first] == [(0, -37)] * 2
    assert_close([track.box for track in tracker.tracks], page)


def test_a_line_that_is_being_typed_waits_until_it_holds_still(ocr):
    tracker = LineTracker(ocr, settle=2)
    pages = [written([LINES[0][:length]]) for length in (9, 12, 15, 23, 23, 23, 23)]
    assert [len(tracker.update(grey(page))) for page in pages] == [1, 0, 0, 0, 0, 1, 0]
    assert_close([track.box for track in tracker.tracks], pages[-1])
