"""The change tracker computes little, and never leaves stale text."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from random import Random

import av
import cv2
import numpy as np
import pytest
from helpers import psnr
from skimage import data

from screensr.core.frame import Size
from screensr.video.convert import from_av, from_rgb, resize, to_av

SIZE = Size(480, 360)
AREA = SIZE.width * SIZE.height
EDIT = ((5, 2),)
SETTLED = 32
"""Frames, at 30 a second, after which nothing is provisional."""


@cache
def page(seed, edits=(), ink=0, height=744):
    """Rows of numbers. `edits` are the (row, column) of those whose first digit differs."""
    random, image = Random(seed), np.full((height, SIZE.width, 3), 255, np.uint8)
    for row in range(height // 24):
        for column in range(6):
            text = f"{7 if (row, column) in edits else 0}{random.randrange(10**5):05}"
            place = 10 + 78 * column, 24 * row + 16
            cv2.putText(image, text, place, (ink,) * 3, cv2.FontFace("sans"), 16)
    return image


def received(pictures, shrink=3, qp=None, key_every=250):
    frames = [resize(from_rgb(picture), SIZE.times(1 / shrink)) for picture in pictures]
    if qp is None:
        return frames
    encoder, decoder = (av.CodecContext.create(*a) for a in (("libx264", "w"), ("h264", "r")))
    encoder.width, encoder.height = frames[0].size
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 30)
    encoder.options = {"x264-params": f"qp={qp}:bframes=0:ipratio=1:keyint={key_every}:threads=1"}
    packets = [packet for frame in [*map(to_av, frames), None] for packet in encoder.encode(frame)]
    return [from_av(picture) for packet in [*packets, None] for picture in decoder.decode(packet)]


def staleness(sharpener, shown, small):
    """The greatest difference, out of focus, from what that frame gives on its own."""
    alone = sharpener.upscaler(size=SIZE).push(small)
    return np.abs(cv2.GaussianBlur(shown.y - alone.y.astype(np.float32), None, 1.5)).max()


def work(sharpener, frames):
    """The share of a frame that is computed for each after the first, and the last result."""
    upscaler = sharpener.upscaler(size=SIZE)
    upscaler.push(frames[0])
    sharpener.pixels = 0
    *_, last = upscaler.map(frames[1:])
    return sharpener.pixels / AREA / (len(frames) - 1), last


@pytest.mark.parametrize(("shrink", "qp"), [(3, None), (3, 24), (1.5, 28), (2.4, 24)])
@pytest.mark.parametrize("step", [1, 7, 40])
def test_a_scroll_costs_only_what_is_new(sharpener, shrink, qp, step):
    text = page(0)
    frames = received([text[n * step :][: SIZE.height] for n in range(10)], shrink, qp)
    share, last = work(sharpener, frames)
    # In so small a frame, the strips at its top and bottom are a fifth with their margins.
    assert share < step / SIZE.height + 0.33
    truth = from_rgb(text[9 * step :][: SIZE.height]).y
    assert psnr(last.y, truth) > psnr(sharpener.upscaler(size=SIZE).push(frames[-1]).y, truth) - 0.2


def test_a_scroll_by_fractions_of_an_output_pixel_is_copied_without_blurring(sharpener):
    text = cv2.resize(page(0), None, fx=1.2, fy=1.2, interpolation=cv2.INTER_CUBIC)
    pictures = [
        cv2.resize(text[3 * n :][:432], SIZE, interpolation=cv2.INTER_AREA) for n in range(30)
    ]
    frames, truth = received(pictures), from_rgb(pictures[-1]).y
    share, last = work(sharpener, frames)
    assert share < 0.25
    assert psnr(last.y, truth) > psnr(sharpener.upscaler(size=SIZE).push(frames[-1]).y, truth) - 0.2


def test_two_areas_may_move_in_different_ways(sharpener):
    text = page(0)
    pictures = [
        np.hstack([text[5 * n :][:360, :240], text[200 - 8 * n :][:360, 240:]]) for n in range(8)
    ]
    assert work(sharpener, received(pictures))[0] < 0.45


@pytest.mark.parametrize("seed", range(12))
def test_scrolls_drags_and_edits_leave_no_stale_text(sharpener, seed):
    random, edits, pictures = Random(seed), frozenset(), []
    left, top, scroll = 60, 40, 200
    for _ in range(5):
        across, down, along = random.choice([(0, 0, 1), (1, 1, 0), (0, 0, 0)]) * np.array(
            [random.randint(-3, 3), random.randint(-2, 2), random.randint(-9, 9)]
        )
        edits ^= {(scroll // 24 + random.randint(2, 8), random.randrange(4))}
        text = page(seed, edits)
        for _ in range(4):
            left, top, scroll = left + across, top + down, scroll + along
            pictures.append(np.full((360, 480, 3), 90, np.uint8))
            pictures[-1][top : top + 270, left : left + 350] = text[scroll:][:270, :350]
    frames = received(pictures, random.choice([1.5, 2, 3]), random.choice([None, 22]))
    upscaler = sharpener.upscaler(size=SIZE)
    # A stale digit differs by more than 70.
    assert max(staleness(sharpener, upscaler.push(frame), frame) for frame in frames) < 45
    *_, settled = upscaler.map([frames[-1]] * SETTLED)
    assert staleness(sharpener, settled, frames[-1]) < 8


def test_the_measure_of_staleness_sees_one_digit(sharpener):
    old, new = received([page(0)[:360], page(0, EDIT)[:360]])
    assert staleness(sharpener, sharpener.upscaler(size=SIZE).push(old), new) > 70


@pytest.mark.parametrize("ink", [0, 235])
def test_a_lone_edit_shows_at_once_and_nothing_else_changes(sharpener, ink):
    old, new = received([page(0, ink=ink)[:360], page(0, EDIT, ink)[:360]])
    upscaler = sharpener.upscaler(size=SIZE)
    before, sharpener.pixels = upscaler.push(old).y, 0
    after = upscaler.push(new)
    assert 0 < sharpener.pixels < 8000
    assert staleness(sharpener, after, new) < 6
    rows, columns = (after.y != before).nonzero()
    assert np.ptp(rows) < 60
    assert np.ptp(columns) < 60


def test_a_frame_that_stays_for_long_is_computed_and_not_copied(sharpener):
    first, second = received([page(0)[:360], page(0)[7:367]])
    second = replace(second, duration=Fraction(5))
    assert staleness(sharpener, work(sharpener, [first, second])[1], second) < 1


@pytest.mark.parametrize("qp", [20, 26])
def test_key_frames_and_flutter_cost_next_to_nothing(sharpener, qp):
    noise = np.random.default_rng(0).integers(0, 6, (40, 360, 480, 1), np.uint8)
    frames = received(page(0, ink=20)[:360] - noise, 1.5, qp, key_every=6)
    assert not np.array_equal(frames[5].y, frames[6].y)
    assert work(sharpener, frames)[0] < 0.03


def test_an_edit_at_a_key_frame_shows(sharpener):
    noise = np.random.default_rng(0).integers(0, 6, (4, 360, 480, 1), np.uint8)
    pictures = [page(0, EDIT if n == 3 else (), 20)[:360] - noise[n] for n in range(4)]
    frames = received(pictures, 2, 26, key_every=3)
    assert staleness(sharpener, work(sharpener, frames)[1], frames[-1]) < 45


def test_a_picture_that_the_encoder_refines_is_computed_again(sharpener):
    frames = [received([page(0)[:360]], 1.5, qp)[0] for qp in (40, 34, 28, 22)]
    last = work(sharpener, frames + frames[-1:] * SETTLED)[1]
    assert staleness(sharpener, last, frames[-1]) < 8


def test_cleared_text_leaves_no_ghost_and_flat_areas_are_free(sharpener):
    text, blank = received([page(0)[:360], np.full((360, 480, 3), 255, np.uint8)])
    share, last = work(sharpener, [text, blank])
    assert share == 0
    np.testing.assert_equal(last.planes, resize(blank, SIZE).planes)


def test_a_slow_fade_is_followed(sharpener):
    frames = received([(page(0)[:360] * (1 - n / 250)).astype(np.uint8) for n in range(25)])
    upscaler = sharpener.upscaler(size=SIZE)
    assert max(staleness(sharpener, upscaler.push(frame), frame) for frame in frames) < 4


def test_a_frame_says_when_it_is_unchanged(sharpener):
    old, new = received([page(0)[:360], page(1)[:360]])
    upscaler = sharpener.upscaler(size=SIZE)
    results = upscaler.map([old, old, replace(new, unchanged=True), new])
    assert [result.unchanged for result in results] == [False, True, False, True]
    upscaler.reset()
    assert not upscaler.push(new).unchanged


def test_no_result_depends_on_a_later_frame_or_on_threads(sharpener):
    frames = received([page(0)[5 * n :][:360] for n in range(8)], qp=24)
    upscaler = sharpener.upscaler(size=SIZE, threads=1)
    ahead = list(sharpener.upscaler(size=SIZE, threads=3).map(frames))
    for frame, expected in zip(frames, ahead, strict=True):
        np.testing.assert_equal(upscaler.push(frame).planes, expected.planes)


def test_a_budget_shows_lanczos_in_place_of_stale_text_and_converges(sharpener):
    old, *scrolled = received([page(1)[:360], *(page(0)[6 * n :][:360] for n in range(3))])
    upscaler = sharpener.upscaler(size=SIZE, realtime=1e-9)  # One small tile in every other frame.
    list(upscaler.map([old] * 300))
    for frame in scrolled:
        assert (upscaler.push(frame).y == resize(frame, SIZE).y).mean() > 0.9
    *_, last = upscaler.map([frame] * 300)
    assert staleness(sharpener, last, frame) < 1


def test_a_gpu_gets_whole_frames_and_gives_the_same_result(sharpener):
    frames = received([page(0)[5 * n :][:360] for n in range(4)], qp=24)
    expected = work(sharpener, frames)[1]
    sharpener.on_gpu = True
    share, last = work(sharpener, frames)
    assert share == 1
    np.testing.assert_equal(last.planes, expected.planes)


def with_camera(pictures):
    """In the bottom right corner: a photograph that sways, with fresh noise in every frame."""
    photograph, random = cv2.resize(data.coffee(), (270, 180)), np.random.default_rng(0)
    for n, picture in enumerate(pictures):
        picture, view = picture.copy(), photograph[n % 7 :, 2 * (n % 5) :][:168, :240]
        picture[192:, 240:] = cv2.add(view, random.integers(0, 8, view.shape, np.uint8))
        yield picture


def test_a_camera_is_left_to_lanczos_and_text_beside_it_stays_fresh(sharpener):
    sharpener.promise(50)  # A predictor that is fooled by the camera.
    pictures = [page(0, ((10, 2),) if n >= 50 else ())[:360] for n in range(55)]
    frames, upscaler = received(with_camera(pictures), 1.5, 24), sharpener.upscaler(size=SIZE)
    list(upscaler.map(frames[:45]))
    sharpener.pixels = 0
    for frame in frames[45:]:
        shown, plain = upscaler.push(frame).y, resize(frame, SIZE).y
        np.testing.assert_equal(shown[216:, 264:], plain[216:, 264:])
        expected = sharpened(plain)
        assert np.abs(cv2.GaussianBlur(shown - expected, None, 1.5))[:, :228].max() < 25
        assert psnr(shown[:, :228], expected[:, :228].astype(np.uint8)) > 35
    assert sharpener.pixels / 10 / AREA < 0.08


def sharpened(luma):
    return cv2.addWeighted(luma, 2, cv2.GaussianBlur(luma, (9, 9), 1.5), -1, 0).astype(np.float32)


def test_a_log_that_changes_in_every_frame_is_still_text(sharpener):
    sharpener.promise(50)
    frames = received([page(n % 4)[:360] for n in range(40)], 3, 24)
    last = work(sharpener, frames)[1]
    plain = resize(frames[-1], SIZE).y
    expected = sharpened(plain).astype(np.uint8)
    assert psnr(last.y, expected) > psnr(plain, expected) + 12


def test_sharp_text_comes_out_as_it_went_in_and_stretched_text_does_not(sharpener):
    sharpener.promise(50)
    [sharp], [small] = received([page(0)[:360]], 1, 20), received([page(0)[:360]], 1.5, 22)
    np.testing.assert_equal(sharpener.upscaler(size=SIZE).push(sharp).planes, sharp.planes)
    assert sharpener.pixels == 0
    stretched = resize(small, SIZE)
    shown = sharpener.upscaler(size=SIZE).push(stretched).y
    assert (shown == sharpened(stretched.y)).mean() > 0.97
