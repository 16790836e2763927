"""The page that `compare` writes."""

import base64
import io
import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import ffmpeg, screen
from PIL import Image
from playwright.sync_api import expect
from web.browsing import MARKUP

from screensr.core.files import log_path
from screensr.core.frame import Size
from screensr.correction.log import Change, Log
from screensr.video.convert import from_rgb
from screensr.web.doubt import doubt_tint

AT = """(x) => canvas.getContext("2d")
    .getImageData(canvas.width / 2 + x, canvas.height / 2, 1, 1).data[0]"""


def views():
    return json.loads(
        re.search(r'/json">(.*)</script>', Path("compare.html").read_text("utf-8"))[1]
    )


def grey(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("L"))


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["--end", 0.8], [1, 3, 5, 7]),
        (["--start", 1.25], [13, 15, 17, 19]),
        (["--start", 0.4, "--end", 1.2, "--crop", "32,24,64,48"], [5, 7, 9, 11]),
    ],
)
def test_a_result_is_paired_with_its_own_moments_and_area(cli, options, numbers):
    ramp = "nullsrc=size=64x48:rate=10:duration=2,geq=20+8*N+X:128:128"
    ffmpeg(f"-f lavfi -i {ramp} -qp 0", "in.mp4")
    cli("upscale", "in.mp4", "-o", "out.mp4", "--model", "lanczos", *options)
    for order in (["out.mp4", "in.mp4"], ["in.mp4", "out.mp4"]):
        assert cli("compare", *order, "--overwrite").err == ""
        for view in views():
            assert cv2.absdiff(*map(grey, view["pictures"])).mean() < 2  # A frame away is 9.
            assert view["doubt"] is None
    assert [int(view["label"].split()[0]) for view in views()] == numbers
    outside = 19 if "--end" in options else 0
    cli("compare", *order, "--overwrite", "--frame", outside, ok=False).refused(f"frame {outside}")


def test_other_tools_results_are_checked_and_carry_no_doubt(cli, clip):
    ffmpeg("-i in.mp4 -vf crop=32:24:0:0,scale=192:144", "corner.mp4")
    assert "not seem to show the same" in cli("compare", clip, "corner.mp4").err
    assert not any(view["doubt"] for view in views())
    cli("upscale", clip, "-o", "ours.mp4")
    assert cli("compare", clip, "ours.mp4", "--overwrite").err == ""
    assert all(view["doubt"] for view in views())
    ffmpeg("-i in.mp4 -s 64x16", "wide.mp4")
    cli("compare", clip, "wide.mp4", "--overwrite", ok=False).refused("another shape")


def test_doubt_tints_text_but_not_grid_lines():
    class Unsure:
        def map(self, small, large):
            return np.full_like(small.y, 255)

    grid = np.full((80, 160, 3), 255, np.uint8)
    grid[::8], grid[:, ::30] = 200, 200
    assert not doubt_tint(Unsure(), from_rgb(grid), Size(480, 240))[..., 3].any()
    truth, small = screen()
    ink = cv2.resize(cv2.Canny(truth.y, 200, 400), small.size, interpolation=cv2.INTER_AREA) > 100
    assert (doubt_tint(Unsure(), small, truth.size)[ink, 3] > 0).mean() > 0.9


def test_the_page_follows_its_controls_and_covers_nothing(cli, page):
    ffmpeg("-f lavfi -i nullsrc=size=64x48:rate=4:duration=1,geq=16+43*N:128:128 -qp 0", "a.mp4")
    ffmpeg("-f lavfi -i color=white:size=64x48:rate=4:duration=1", "white.mp4")
    words = [
        Change(time=0, end=1, box=(4, 4, 24, 12), before=read, after="b", scores={})
        for read in "ab"
    ]
    Log(changes=words).save(log_path(Path("white.mp4")))
    cli("compare", shutil.move("a.mp4", f"{MARKUP}.mp4"), "white.mp4")
    page.goto(Path("compare.html").absolute().as_uri())
    assert page.inner_text("h1") == f"{MARKUP}.mp4 and white.mp4"
    page.select_option("#frame", index=2)
    expect(page.locator("#canvas")).to_have_attribute("data-frame", "2")
    assert [page.evaluate(AT, x) for x in (-60, 60)] == pytest.approx([100, 255], abs=2)
    expect(page.locator("#marks div")).to_have_attribute("title", "a → b")
    mark = page.locator("#marks div").bounding_box()
    assert (mark["x"], mark["width"]) == (640 + 4 * (4 - 32), 4 * 20)
    page.uncheck("#show-marks")
    expect(page.locator("#marks div")).to_be_hidden()
    names, stage = (page.locator(name).bounding_box() for name in ("#names", "#stage"))
    assert names["y"] + names["height"] <= stage["y"]
    page.mouse.move(640, stage["y"] + stage["height"] / 2)
    expect(page.locator("#lens")).to_be_hidden()  # The picture is already larger than ×2.
    page.mouse.down()
    page.mouse.move(740, stage["y"] + stage["height"] / 2)
    page.mouse.up()
    page.wait_for_function(f"() => Math.abs(({AT})(60) - 100) <= 2")

    page.goto("data:text/plain,away")
    page.go_back()
    expect(page.locator("#canvas")).to_have_attribute("data-frame", page.input_value("#frame"))
    level, is_moved = 50 * int(page.input_value("#frame")), page.input_value("#split") != "50"
    shown = [page.evaluate(AT, x) for x in (-60, 60)]
    assert shown == pytest.approx([level, level if is_moved else 255], abs=2)


def test_a_named_models_doubt_tints_the_larger_side_until_switched_off(cli, page):
    truth, small = screen(qp=37)
    cv2.imwrite("small.png", small.y[:48, :96])
    cv2.imwrite("large.png", truth.y[:144, :288])
    cli("compare", "small.png", "large.png", "--model", "fast")
    page.goto(Path("compare.html").absolute().as_uri())
    red = """(half) => canvas.getContext("2d")
        .getImageData(half * canvas.width / 2, 0, canvas.width / 2, canvas.height).data
        .some((level, n, all) => n % 4 === 0 && level > all[n + 1] + 40)"""
    page.wait_for_function(red, arg=1)
    assert not page.evaluate(red, 0)
    page.uncheck("#show-doubt")
    page.wait_for_function(f"() => !({red})(1)")
