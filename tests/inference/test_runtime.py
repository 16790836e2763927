"""The Upscaler: quality, and change tracking that is invisible in the result."""

import itertools
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import ffmpeg, psnr, screen

from screensr import ScreensrError, Upscaler
from screensr.benchmark.degradation import Degradation, h265
from screensr.core.color import Color
from screensr.core.frame import Box, Frame, Size
from screensr.inference.catalog import model_file
from screensr.inference.engine import OnnxEngine
from screensr.synth.desktop import Desktop
from screensr.video.convert import crop, from_rgb, resize, to_rgb, with_full_chroma


@pytest.fixture(scope="module")
def moving():
    desktop = Desktop(1, Size(600, 360), False, apps=["prose", "spreadsheet"])
    truths = [from_rgb(desktop.render()[0]) for _ in itertools.islice(desktop.play(), 50)]
    return truths, list(Degradation(h265(27)).apply(truths))


@pytest.fixture
def computed(monkeypatch):
    """The area of each tile that the network is run on."""
    areas, run = [], OnnxEngine.run
    monkeypatch.setattr(OnnxEngine, "run", lambda e, t: areas.append(t.size // 3) or run(e, t))
    return areas


@pytest.mark.parametrize(("scale", "gain"), [(2, 3), (3, 3), (4, 1)])
def test_the_shipped_model_beats_lanczos(scale, gain):
    truth, small = screen(scale=scale, app="menus")
    ours, plain = Upscaler(scale=scale).push(small), resize(small, truth.size)
    assert psnr(ours.y, truth.y) > psnr(plain.y, truth.y) + gain
    assert psnr(ours.u, truth.u) > psnr(plain.u, truth.u)


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_int8_is_the_shipped_checkpoint(scale):
    truth, small = screen(scale=scale)
    quick, exact = (Upscaler(m, scale=scale).push(small) for m in ("fast", model_file("fast")))
    assert psnr(quick.y, exact.y) > 38
    assert psnr(quick.y, truth.y) > psnr(exact.y, truth.y) - 0.2


def test_tracking_does_not_drift_and_needs_no_future_frame(moving):
    truths, smalls = moving
    upscaler = Upscaler()
    pushed = [upscaler.push(small) for small in smalls]
    for first, second in zip(pushed, Upscaler().map(smalls), strict=True):
        assert all(map(np.array_equal, first.planes, second.planes))
    for n in (25, 49):
        alone = Upscaler().push(smalls[n])
        assert psnr(pushed[n].y, truths[n].y) == pytest.approx(psnr(alone.y, truths[n].y), abs=0.15)


def test_only_what_changed_is_computed_and_nothing_else_flickers(computed):
    _, small = screen()
    upscaler = Upscaler()
    before = upscaler.push(small).y
    computed.clear()
    flutter = np.random.default_rng(0).integers(0, 2, small.y.shape, np.uint8)
    upscaler.push(replace(small, y=small.y ^ flutter))
    assert not computed
    typed = small.y.copy()
    typed[40:44, 80:83] = 128
    different = upscaler.push(replace(small, y=typed)).y != before
    assert 0 < sum(computed) < 1000
    near = Box(80, 40, 83, 44).grown(6).scaled(3)
    assert different.sum() == different[near.slices].sum() > 0


def test_a_slow_fade_is_followed_and_flat_areas_are_free(computed):
    upscaler = Upscaler()
    for level in range(100, 140):
        large = upscaler.push(np.full((40, 60, 3), level, np.uint8))
        assert np.ptp(large) == 0
        assert abs(int(large[0, 0, 0]) - level) <= 2
    assert not computed


def test_push_takes_arrays_of_changing_size_and_shares_no_memory():
    upscaler, random = Upscaler(), np.random.default_rng(0)
    for height, width in [(20, 30), (7, 9), (1, 1), (20, 30)]:
        frame = random.integers(0, 256, (height, width, 3), np.uint8)
        first = upscaler.push(frame[:, ::-1])
        assert first.shape == (3 * height, 3 * width, 3)
        kept, first[:] = first.copy(), 0
        assert np.array_equal(upscaler.push(frame[:, ::-1]), kept)
    for bad in (
        np.zeros((4, 4), np.uint8),
        np.zeros((4, 4, 3)),
        np.zeros((0, 4, 3), np.uint8),
        "x",
    ):
        with pytest.raises(ScreensrError, match="uint8"):
            upscaler.push(bad)


def test_push_keeps_a_video_frames_time_and_sees_a_reused_buffer():
    upscaler, frame = Upscaler(scale=2), av.VideoFrame(16, 16, "yuv420p")
    frame.pts, frame.time_base = 1234, Fraction(1, 90000)
    for level in (50, 200):
        for plane in frame.planes:
            plane.update(bytes([level]) * plane.buffer_size)
        large = upscaler.push(frame)
        assert (large.width, large.pts, large.time_base) == (32, 1234, Fraction(1, 90000))
        assert (large.to_ndarray() == level).all()


def test_realtime_never_shows_stale_pixels_and_converges():
    (_, old), (truth, new) = screen(1, (720, 360), "code"), screen(2, (720, 360))
    upscaler = Upscaler(realtime=1e-9)  # Leaves time for one tile a frame.
    for _ in range(30):
        upscaler.push(old)
    plain, normal = resize(new, truth.size).y, Upscaler().push(new).y
    first = upscaler.push(new).y.astype(int)
    assert (first == plain).mean() > 0.5
    assert (np.minimum(abs(first - plain), abs(first - normal)) > 40).mean() < 1e-3
    last = [upscaler.push(new).y for _ in range(30)][-1]
    assert psnr(last, truth.y) == pytest.approx(psnr(normal, truth.y), abs=0.1)


@pytest.mark.parametrize("model", ["fast", "lanczos"])
def test_a_sphere_has_no_edge(model):
    _, small = screen()
    small = with_full_chroma(small)
    turned = small.with_planes(np.roll(plane, 80, 1) for plane in small.planes)
    expected = np.roll(Upscaler(model, wrap=True).push(small).y, 240, 1)
    seam = np.r_[-6:6]
    wrapped, cut = (Upscaler(model, wrap=wrap).push(turned).y[:, seam] for wrap in (True, False))
    assert psnr(wrapped, expected[:, seam]) > max(45, psnr(cut, expected[:, seam]) + 6)


@pytest.mark.parametrize(("scale", "step"), [(2, (0, -5)), (3, (0, 6)), (3, (4, -2)), (3, (0, 3))])
def test_scrolled_text_is_copied_and_equals_what_computing_it_gives(scale, step, monkeypatch):
    page = with_full_chroma(screen(size=(960, 720))[1])
    views = [Box.at(40 + step[0] * n, 50 + step[1] * n, Size(200, 140)) for n in range(8)]
    frames, upscaler = [crop(page, view) for view in views], Upscaler(scale=scale)
    upscaler.push(frames[0])
    computed, run = [], OnnxEngine.run
    monkeypatch.setattr(
        OnnxEngine, "run", lambda e, tile: computed.append(tile.size) or run(e, tile)
    )
    tracked = list(upscaler.map(frames[1:]))[-1]
    share = sum(computed) / 7 / (200 * 140 * 3)
    assert share < 0.3 or step[1] * scale % 2
    alone = Upscaler(scale=scale).push(frames[-1])
    # At the frame's edge a copy is the better, since it was computed with its surroundings.
    inner = (crop(frame, frame.box.grown(-16)).planes for frame in (tracked, alone))
    assert min(map(psnr, *inner)) > 40


@pytest.mark.parametrize("code,name", [(1, "bt709"), (4, "fcc"), (6, "bt601"), (9, "bt2020")])
def test_rgb_is_ffmpegs_for_each_matrix(code, name):
    planes = np.random.default_rng(code).integers(60, 190, (3, 16, 16), np.uint8)
    Path("in.yuv").write_bytes(planes.tobytes())
    scale = f"scale=in_color_matrix={name}:flags=accurate_rnd+full_chroma_int,format=rgb24"
    raw = ffmpeg(f"-s 16x16 -pix_fmt yuv444p -i in.yuv -vf {scale} -f rawvideo -")
    expected = np.frombuffer(raw, np.uint8).reshape(16, 16, 3)
    assert np.abs(to_rgb(Frame(*planes, Color(code))) - expected.astype(int)).max() <= 1
