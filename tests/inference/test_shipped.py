"""The shipped `fast`, on pictures small enough for a slow processor."""

import cv2
import numpy as np
import pytest
from helpers import psnr, screen

from screensr import Upscaler
from screensr.core.frame import Box
from screensr.inference import canvas
from screensr.inference.catalog import model_file
from screensr.inference.planes import Layout, copied, run_tile
from screensr.inference.spec import resolve
from screensr.video.convert import crop, resize


@pytest.fixture(scope="module")
def text():
    return screen(size=(360, 180))


@pytest.mark.parametrize(("scale", "gain"), [(2, 3), (3, 3), (4, 1)])
def test_it_beats_lanczos(scale, gain):
    truth, small = screen(scale=scale, app="menus")
    ours, plain = Upscaler(scale=scale).push(small), resize(small, truth.size)
    assert psnr(ours.y, truth.y) > psnr(plain.y, truth.y) + gain
    assert psnr(ours.u, truth.u) > psnr(plain.u, truth.u)


def test_int8_and_half_precision_are_the_checkpoint(text):
    truth, small = text
    quick, exact = (Upscaler(model).push(small) for model in ("fast", model_file("fast")))
    assert psnr(quick.y, exact.y) > 38
    assert psnr(quick.y, truth.y) > psnr(exact.y, truth.y) - 0.2
    engine = resolve(model_file("fast")).load("cpu").engine_for(3)
    tile = np.dstack([truth.y[12:60, 12:108], *np.full((2, 48, 96), 128, np.uint8)])
    single = engine.run(tile)[0]
    engine.module.half()
    assert psnr(engine.run(tile)[0], single) > 48


def test_the_accepted_margin_leaves_no_seam(text, monkeypatch):
    truth, small = text
    whole = Upscaler().push(small).y
    monkeypatch.setattr(canvas, "LARGEST_TILE", 250)
    tiled = Upscaler().push(small).y
    assert psnr(tiled, whole) > 40
    assert psnr(tiled, truth.y) > psnr(whole, truth.y) - 0.1


def test_a_margin_of_the_true_reach_is_exact(text):
    truth, small = text
    engine = resolve("fast").load("cpu").engine_for(3)
    reach = engine.card.reach or 23  # Files of screensr 0.3 do not state it.
    layout = Layout.of(engine.card, small.size, truth.size)
    source, tile = [layout.network_input(small, layout.plain(small))], Box(8, 7, 10, 8)
    whole = run_tile(engine, source, Box.at(0, 0, layout.grid))[0][tile.scaled(12).slices]
    assert engine.card.context < reach
    engine.card = engine.card._replace(context=reach)
    np.testing.assert_equal(run_tile(engine, source, tile)[0], whole)


def test_cleared_text_leaves_no_ghost_beside_what_stays(text):
    _, small = text
    cleared, upscaler = copied(small), Upscaler()
    for plane in crop(cleared, Box(10, 20, 110, 60)).planes:
        plane[:] = np.median(plane)
    upscaler.push(small)
    shown, alone = (each.push(cleared).y for each in (upscaler, Upscaler()))
    assert np.ptp(shown[84:, 60:-60]) == 0
    # Out of focus, since int8 rounds each tile's pixels differently by up to four levels.
    assert np.abs(cv2.blur(shown - alone.astype(np.float32), (3, 3)))[66:, 36:-36].max() < 3
