from pathlib import Path

from helpers import size_of


def test_the_demo_shows_a_gain_and_writes_its_page(cli):
    lines = cli("demo").out.splitlines()
    before, after = (float(line.split()[-1]) for line in lines[:2])
    assert after < 0.7 * before
    assert size_of("screensr-demo/demo_fast.mp4") == (1920, 1080)
    assert "data:image/webp" in Path("screensr-demo/demo.html").read_text("utf-8")
