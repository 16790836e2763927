"""Reading by frame number."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
from helpers import ffmpeg

from screensr.video.indexed import IndexedVideo
from screensr.video.reader import VideoReader


@pytest.mark.parametrize("recent", [0, 3])
@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("in.mp4", "-g 12"),
        ("in.mkv", "-g 12 -vf interlace -flags +ilme+ildct"),
        ("in.ts", "-c:v libx264 -g 12"),
        ("in.avi", "-c:v libx264 -g 12"),
    ],
)
def test_any_order_gives_the_frames_of_reading_straight_through(name, coding, recent):
    ffmpeg(f"-f lavfi -i testsrc2=64x48:rate=20:duration=4 {coding} -pix_fmt yuv420p", name)
    with VideoReader(Path(name)) as reader:
        expected = list(reader.frames())
    chance, number = Random(name), 0
    with IndexedVideo(Path(name), recent) as video:
        assert len(video) == len(expected)
        for _ in range(60):
            number = (number + chance.choice([-20, -2, -1, 1, 1, 2, 5, 9, 30])) % len(video)
            frame = video.frame(number)
            assert frame.time == expected[number].time
            assert np.array_equal(frame.y, expected[number].y)
