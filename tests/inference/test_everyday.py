"""The default model on what people receive, where it hands over to the blind network."""

import numpy as np
import pytest
from helpers import psnr

from screensr import Upscaler
from screensr.benchmark.routes import ROUTES
from screensr.core.frame import Size
from screensr.inference.doubt import open_doubt
from screensr.inference.softening import softened
from screensr.synth.desktop import Desktop
from screensr.video.convert import from_rgb, resize

SIZE = Size(720, 360)


@pytest.fixture(scope="module")
def truth():
    return from_rgb(Desktop(5, SIZE, False, apps=["prose", "spreadsheet"]).render()[0])


def gain(truth, route):
    [received] = ROUTES[route].apply([truth])
    restored = Upscaler(size=SIZE).push(received)
    return psnr(restored.y, truth.y) - psnr(resize(received, SIZE).y, truth.y)


@pytest.mark.parametrize(
    "route", ["360p-in-1080p", "360p-in-720p", "540p-in-1080p", "720p", "480p"]
)
def test_it_gains_on_lanczos(truth, route):
    assert gain(truth, route) > 2


def test_a_sharp_screen_is_left_as_it_is(truth):
    assert gain(truth, "sharp-1080p") > -0.2


@pytest.mark.parametrize("model", ["fast", "best"])
@pytest.mark.parametrize(("scale", "hands_over"), [(1.5, True), (3, False)])
def test_the_blind_network_takes_small_factors_and_gives_their_doubt(
    truth, model, scale, hands_over
):
    size = Size(240, 120)
    small = resize(resize(truth, size), size.times(1 / scale))
    pictures = (Upscaler(name, size=size).push(small).y for name in (model, "everyday"))
    doubts = (open_doubt(name).map(small, large=size) for name in (model, "everyday"))
    assert np.array_equal(*pictures) == np.array_equal(*doubts) == hands_over


def test_a_guess_stays_near_the_plain_enlargement():
    tile, made = np.full((18, 60, 3), 100, np.uint8), np.full((18, 60), 200, np.uint8)
    doubt = np.zeros((6, 20), np.uint8)
    doubt[:, 10:] = 255
    luma = softened(tile, made, doubt)
    assert (luma[:, :12] == 200).all()
    assert (luma[:, -12:] == 115).all()
