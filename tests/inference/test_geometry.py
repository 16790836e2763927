import numpy as np
import pytest

from screensr import ScreensrError, Upscaler
from screensr.core.frame import Size
from screensr.inference.geometry import Geometry


@pytest.mark.parametrize(
    ("small", "video", "picture"),
    [
        ((320, 180), (960, 540), (960, 540)),
        ((640, 360), (1920, 1080), (1920, 1080)),
        ((854, 480), (1920, 1080), (2562, 1440)),
        ((1280, 720), (1920, 1080), (3840, 2160)),
        ((1366, 768), (1920, 1080), (2732, 1536)),
        ((1024, 768), (1440, 1080), (2048, 1536)),
        ((1600, 500), (1920, 600), (3200, 1000)),
        ((1920, 1080), (1920, 1080), (3840, 2160)),
        ((1920, 1200), (1920, 1200), (3456, 2160)),
        ((5120, 1440), (5120, 1440), (5120, 1440)),
    ],
)
@pytest.mark.parametrize("way", [1, -1])
def test_the_default_size_either_way_up(small, video, picture, way):
    assert Geometry().output_size(Size(*small[::way])) == video[::way]
    assert Geometry().output_size(Size(*small[::way]), picture=True) == picture[::way]


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ({"scale": 2, "size": (9, 9)}, "not both"),
        ({"scale": 0.5}, "from 1 to 8"),
        ({"scale": float("nan")}, "from 1 to 8"),
        ({"size": (1, 9)}, "at least 2x2"),
        ({"scale": 8}, "talk.mp4: the result is too large"),
    ],
)
def test_an_impossible_size_is_refused(choice, words):
    with pytest.raises(ScreensrError, match=words):
        Geometry(**choice).output_size(Size(1920, 1080), "talk.mp4")


@pytest.mark.parametrize("model", ["fast", "lanczos"])
def test_a_later_frame_of_another_shape_gets_bars(model):
    upscaler = Upscaler(model, size=(120, 60))
    assert upscaler.push(np.full((20, 40, 3), 255, np.uint8)).min() == 255
    square = upscaler.push(np.full((30, 30, 3), 255, np.uint8))
    assert square.shape == (60, 120, 3)
    assert square[:, 30:90].min() == 255
    assert square[:, :30].max() == square[:, 90:].max() == 0
    assert upscaler.push(np.full((30, 60, 3), 255, np.uint8)).min() == 255
