"""Which source, and which level, an output's name stands for."""

from pathlib import Path

import pytest

from screensr.benchmark.naming import clip_key, level_of


@pytest.mark.parametrize(
    ("source", "output", "level"),
    [
        ("talk.mkv", "talk_qp22.mp4", 22),
        ("0000_1920x1080_30fps.mp4", "0000_640x360_30fps_qp17.mp4", 17),
        ("a.b.png", "a.b_QP32_1920x1080.mkv", 32),
        ("a.png", "a_route-360p-in-720p.mp4", "360p-in-720p"),
        ("sea.mp4", "sea_500kbps.mp4", 500),
    ],
)
def test_names_match(source, output, level):
    assert clip_key(Path(source)) == clip_key(Path(output)) != clip_key(Path("x" + output))
    assert (level_of(Path(source)), level_of(Path(output))) == (None, level)
