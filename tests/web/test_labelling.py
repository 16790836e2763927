"""The labelling page, in a real browser."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ffmpeg, pictures
from playwright.sync_api import expect
from web.browsing import MARKUP, press, rows, saved, store, stored, visit


@pytest.fixture
def video(bench):
    return Path(shutil.copy(bench / "0000_480x240_30fps.mp4", "talk.mp4"))


def truth(bench, frame=5):
    regions = json.loads((bench / "annotations.json").read_text())["clips"][0]["regions"]
    return [region for region in regions if region["frame"] == frame]


def test_from_a_clip_to_a_file_that_cer_scores_by_keyboard(cli, page, server, video):
    process, url = server("label", video)
    visit(page, url)
    expect(page.locator("#marks .suggested").first).to_be_attached()
    press(page, "p")
    expect(page.locator("#message")).to_contain_text("proposed")
    proposed = saved(page)
    assert len(proposed) > 5
    assert {region["origin"] for region in proposed} == {"ocr"}
    press(page, "Enter", "e")
    page.keyboard.type(MARKUP)
    press(page, "Enter")
    first, second, third, *_ = saved(page)
    assert [r["origin"] for r in (first, second, third)] == ["person", "person", "ocr"]
    assert second["text"] == MARKUP
    press(page, "Control+z", "Control+z")
    assert saved(page)[1] == proposed[1]
    press(page, "Control+y", "Control+y", ".")
    expect(page.locator("#canvas")).to_have_attribute("data-frame", "1")
    expect(page.locator("#counts")).to_contain_text("1 clip with fewer than two frames")
    press(page, "n")
    expect(page.locator("#counts")).to_contain_text("0 clips with fewer")
    press(page, "e", "x", "Escape")
    kept = saved(page)
    assert page.title() == "annotations.json · screensr label"

    process.kill()
    press(page, "Tab", "Delete")
    expect(page.locator("#status")).to_contain_text("Not saved")
    assert stored() == kept
    command = ["cer", "--annotations", "annotations.json", "--model", "lanczos", "--qp", 17]
    results = cli(*command, "--engine", "tesseract", "--json").json
    assert results["unconfirmed"] == sum(region["origin"] == "ocr" for region in kept)


def test_drawing_moving_resizing_splitting_and_merging(page, server, video, bench):
    line = max(truth(bench), key=lambda region: region["text"].count(" "))
    visit(page, server("label", video)[1], frame=5)
    press(page, "1")
    expect(page.locator("#zoom")).to_have_text("100%")
    area = page.locator("#canvas").bounding_box()
    x, y = area["x"] + (area["width"] - 480) / 2, area["y"] + (area["height"] - 240) / 2

    def drag(x0, y0, x1, y1):
        page.mouse.move(x + x0, y + y0)
        page.mouse.down()
        page.mouse.move(x + x1, y + y1, steps=3)
        page.mouse.up()

    drag(*line["box"])
    expect(page.locator("#text")).to_have_value(line["text"])
    [drawn] = saved(page)
    assert np.abs(np.subtract(drawn["box"], line["box"])).max() <= 1
    left, top, right, bottom = drawn["box"]
    drag(left + 20, top + 7, left + 20, top + 17)
    drag(right, top + 17, right - 6, top + 17)
    press(page, "ArrowLeft", "Shift+ArrowUp", "Alt+ArrowRight")
    assert saved(page)[0]["box"] == [left - 1, top, right - 6, bottom]
    press(page, "x")
    first, second = saved(page, 2)
    assert f"{first['text']} {second['text']}" == line["text"]
    assert first["box"][2] <= second["box"][0]
    press(page, "m")
    assert saved(page, 1)[0] == drawn | {"box": [left - 1, top, right - 6, bottom]}
    press(page, "Delete")
    assert saved(page, 0) == []


def test_regions_are_carried_only_where_the_pixels_are_unchanged(page, server, video, bench):
    before = pictures(video)[5]
    Path("two.raw").write_bytes(before.tobytes() + before[:120].tobytes() + bytes(120 * 480))
    ffmpeg("-f rawvideo -pix_fmt gray -s 480x240 -i two.raw -qp 0", video)
    regions = [region | {"frame": 0} for region in truth(bench)]
    store(regions)
    visit(page, server("label")[1], frame=1)
    press(page, "c")
    expect(page.locator("#message")).to_contain_text("Carried")
    expected = [region | {"frame": 1} for region in regions if region["box"][3] <= 118]
    assert saved(page)[len(regions) :] == expected
    assert 0 < len(expected) < len(regions)


def test_the_canvas_shows_the_exact_frame_of_a_variable_rate_clip(page, server):
    ramp = "nullsrc=size=64x48:duration=2,geq=20+4*N:128:128"
    ffmpeg(f"-f lavfi -i {ramp} -vf select=gt(mod(n\\,5)\\,1) -fps_mode vfr -g 8", "v.mkv")
    visit(page, server("label", "v.mkv")[1], frame=19)
    press(page, "ArrowLeft")
    centre = "canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data"
    page.wait_for_function(f"() => Math.abs({centre}[0] - {pictures('v.mkv')[18, 9, 9]}) <= 1")


def test_keys_go_where_the_person_means_them(page, server, video):
    store([*rows(""), {"frame": 7, "box": [0, 0, 300, 90], "text": "tall"}])
    visit(page, server("label")[1])
    press(page, "Tab", "Enter")
    expect(page.locator("#message")).to_have_text("Type its text first.")
    page.keyboard.type("pens")  # Each letter is also a command.
    press(page, "Escape", "Alt+Backspace", "g", "5", "Escape")
    assert [region["text"] for region in saved(page, 2)] == ["pens", "tall"]
    assert page.input_value("#frame") == page.get_attribute("#canvas", "data-frame") == "0"

    held = []
    page.route("**/suggestions", lambda route: held.append(route))
    with page.expect_request("**/suggestions"):
        press(page, "s", "n", "e", *"new", "Escape")
    assert len(stored()) == 2
    page.unroute("**/suggestions")
    new = next(region for region in saved(page, 3) if region["frame"] not in (0, 7))
    assert (new["frame"], new["text"]) == (int(page.input_value("#frame")), "new")

    press(page, "g", "7", "Enter")
    expect(page.locator("#canvas")).to_have_attribute("data-frame", "7")
    page.reload()
    expect(page.locator("#canvas")).to_have_attribute("data-frame", "7")
    press(page, "Tab")
    crop, strip = (page.locator(name).bounding_box() for name in ("#crop", "#crop-holder"))
    assert crop["height"] == pytest.approx(strip["height"], abs=1)
    assert crop["width"] / crop["height"] == pytest.approx(306 / 96, abs=0.05)

    page.route("**/frames/3", lambda route: route.abort())
    press(page, "g", "3", "Enter", "n")
    expect(page.locator("#message")).to_have_text("There is no picture to draw on.")


def test_review_puts_the_doubtful_first_and_acts_on_the_focused_card(page, server, video, bench):
    good = [r | {"origin": "ocr"} for r in truth(bench) if r["text"].isalpha()][:3]
    lost = good[0] | {"frame": 900, "text": "past the end"}
    store([*good, good[0] | {"text": MARKUP}, lost])
    visit(page, server("label")[1], frame=5)
    press(page, "Tab", "v")
    cards = page.locator("#review article:visible")
    expect(cards).to_have_count(5)
    expect(cards.nth(1).locator("textarea")).to_have_value(MARKUP)
    expect(page.locator("#review mark")).to_contain_text(["no frame 900", "read another text"])
    press(page, "Delete")
    assert lost not in saved(page, 4)
    page.get_by_role("button", name="Delete").click()
    assert saved(page, 3) == good
    press(page, "Control+z")
    expect(cards.first).to_be_focused()
    assert saved(page, 4)[3]["text"] == MARKUP
    press(page, "e", *"one two", "Alt+Backspace")
    assert saved(page, 4)[3]["text"].startswith("one ")
    press(page, "Control+z")
    expect(cards.first.locator("textarea")).to_have_value(MARKUP)
    press(page, "Escape", "ArrowDown", "Enter", "v")
    expect(page.locator("#canvas")).to_be_focused()
    assert saved(page)[:3] == [good[0] | {"origin": "person"}, *good[1:]]


def test_auto_proposes_two_frames_keeps_what_is_there_and_passes_damaged_clips(cli, video, bench):
    mine = truth(bench)[0] | {"origin": "person"}
    store([mine])
    Path("notes.mp4").write_text("words")
    result = cli("label", "notes.mp4", video, "--auto", ok=False)
    assert "notes.mp4" in result.err
    regions = stored()
    assert mine in regions
    assert len({region["frame"] for region in regions}) == 2
    assert sum(region["origin"] == "ocr" for region in regions) == len(regions) - 1 > 5
    cli("label", "--auto")
    assert stored() == regions
    cli("label", "notes.mp4", ok=False).refused("notes.mp4", "not a video")
    cli("label", "--annotations", "typo.json", ok=False).refused("typo.json", "no such file")
