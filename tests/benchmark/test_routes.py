"""The everyday routes, through `degrade`."""

import numpy as np
import pytest
from helpers import ffmpeg, pictures, psnr, size_of, times

from screensr.benchmark.routes import ROUTES
from screensr.core.frame import Size


def test_each_route_gives_its_size_and_keeps_every_time(cli, bench):
    source = next(bench.glob("0000*.mp4"))
    written = cli("degrade", source, "-o", "out", "--protocol", "everyday").out.split()
    sizes = dict(zip(ROUTES, map(size_of, written), strict=True))
    assert sizes["360p-in-1080p"] == sizes["meeting"] == (480, 240)
    assert sizes["360p-in-720p"] == sizes["720p"] == (320, 160)
    assert sizes["jpeg-450p"] == (200, 100)
    assert all(times(path) == pytest.approx(times(source), abs=1e-3) for path in written)


def test_a_stretched_share_is_as_damaged_as_ffmpeg_makes_it(cli, bench):
    source = next(bench.glob("0000*.mp4"))
    ours = cli("degrade", source, "-o", "out", "--route", "360p-in-1080p").out.strip()
    x264 = "-c:v libx264 -preset veryfast -qp 22 -bf 0"
    ffmpeg("-i", source, *f"-vf scale=160:80:flags=bicubic {x264} small.mp4".split())
    ffmpeg(f"-i small.mp4 -vf scale=480:240:flags=bilinear {x264} theirs.mp4")
    errors = [psnr(pictures(path), pictures(source)) for path in (ours, "theirs.mp4")]
    assert errors[0] == pytest.approx(errors[1], abs=0.2)


def test_a_meeting_shows_the_screen_where_it_says_beside_moving_cameras(cli, bench):
    ffmpeg("-i", next(bench.glob("0000*.mp4")), *"-vf loop=-1:1 -frames 4 -qp 0 still.mp4".split())
    frames = pictures(cli("degrade", "still.mp4", "-o", "out", "--route", "meeting").out.strip())
    box = ROUTES["meeting"].screen(Size(480, 240))
    ffmpeg(f"-i still.mp4 -frames 1 -vf scale={box.size.width}:{box.size.height} -qp 0 share.mp4")
    assert psnr(frames[0][box.slices], pictures("share.mp4")[0]) > 20
    motion = np.abs(frames[-1].astype(int) - frames[0])
    assert motion[:, box.right :].mean() > 4 * motion[box.slices].mean()
