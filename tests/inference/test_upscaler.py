"""What goes into an Upscaler, and what comes out."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import ffmpeg, psnr, screen

from screensr import ScreensrError, Upscaler
from screensr.core.color import Color
from screensr.core.frame import Frame, Size
from screensr.video.convert import resize, to_rgb, with_full_chroma


@pytest.mark.parametrize("size", [(50, 30), (125, 75), (107, 61), (200, 120), (26, 16)])
def test_a_network_of_scale_1_restores_the_plain_enlargement_at_any_size(sharpener, size):
    sharpener.is_for_text = False  # Or noise, which is sharp, would be left alone.
    small = Frame(*np.random.default_rng(0).integers(16, 235, (3, 30, 50), np.uint8))
    plain = resize(small, Size(*size))
    expected = sharpener.run(np.dstack([plain.y] * 3))[0]
    large = sharpener.upscaler(size=size).push(small)
    assert (large.size, large.u.shape) == (size, plain.u.shape)
    np.testing.assert_equal(large.y[:-4, :-4], expected[:-4, :-4])


def test_beyond_four_times_lanczos_does_the_rest(sharpener):
    small = screen(size=(240, 120))[1]
    expected = resize(sharpener.upscaler(scale=4).push(small), small.size.times(6))
    np.testing.assert_equal(sharpener.upscaler(scale=6).push(small).planes, expected.planes)


@pytest.mark.parametrize("scale", [1, 2.5])
@pytest.mark.parametrize("subsample", [True, False])
def test_cells_without_gain_are_exactly_lanczos(sharpener, scale, subsample):
    sharpener.promise(0)
    upscaler = sharpener.upscaler(scale=scale, subsample=subsample)
    for planes in np.random.default_rng(0).integers(16, 235, (3, 3, 30, 50), np.uint8):
        plain = resize(Frame(*planes), Size(50, 30).times(scale), subsample=subsample)
        np.testing.assert_equal(upscaler.push(Frame(*planes)).planes, plain.planes)
    assert sharpener.pixels == 0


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


@pytest.mark.parametrize("model", ["fast", "lanczos"])
def test_a_sphere_has_no_edge(model):
    _, small = screen(size=(240, 96))
    small = with_full_chroma(small)
    turned = small.with_planes(np.roll(plane, 40, 1) for plane in small.planes)
    expected = np.roll(Upscaler(model, wrap=True).push(small).y, 120, 1)
    seam = np.r_[-6:6]
    wrapped, cut = (Upscaler(model, wrap=wrap).push(turned).y[:, seam] for wrap in (True, False))
    assert psnr(wrapped, expected[:, seam]) > max(45, psnr(cut, expected[:, seam]) + 6)


@pytest.mark.parametrize("code,name", [(1, "bt709"), (4, "fcc"), (6, "bt601"), (9, "bt2020")])
def test_rgb_is_ffmpegs_for_each_matrix(code, name):
    planes = np.random.default_rng(code).integers(60, 190, (3, 16, 16), np.uint8)
    Path("in.yuv").write_bytes(planes.tobytes())
    scale = f"scale=in_color_matrix={name}:flags=accurate_rnd+full_chroma_int,format=rgb24"
    raw = ffmpeg(f"-s 16x16 -pix_fmt yuv444p -i in.yuv -vf {scale} -f rawvideo -")
    expected = np.frombuffer(raw, np.uint8).reshape(16, 16, 3)
    assert np.abs(to_rgb(Frame(*planes, Color(code))) - expected.astype(int)).max() <= 1
