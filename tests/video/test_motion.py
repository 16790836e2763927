import cv2
import numpy as np
import pytest
from helpers import screen

from screensr.video.motion import find_shift


@pytest.fixture(scope="module")
def page():
    return cv2.GaussianBlur(screen(size=(720, 600))[0].y, None, 1)


def moved(page, x, y):
    return cv2.warpAffine(
        page, np.float32([[1, 0, x], [0, 1, y]]), page.shape[::-1], flags=cv2.INTER_LANCZOS4
    )


@pytest.mark.parametrize("shift", [(0, -1), (0, 7), (5, -3), (0, -120), (0, 4.17), (-2.5, 0.83)])
def test_a_window_that_moves_on_a_still_page(page, shift):
    after = page.copy()
    after[20:480, 60:400] = moved(page, *shift)[20:480, 60:400]
    assert find_shift(page, after) == pytest.approx(shift, abs=0.1)


def test_each_of_two_moving_areas(page):
    after = np.hstack([moved(page, 0, 9)[:, :360], moved(page, 0, -4)[:, 360:]])
    left = np.arange(20)[None].repeat(10, 0) < 10
    assert find_shift(page, after, left) == pytest.approx((0, 9), abs=0.1)
    assert find_shift(page, after, ~left) == pytest.approx((0, -4), abs=0.1)


def test_a_still_page_has_no_shift(page):
    assert find_shift(page, page) is None
