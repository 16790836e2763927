"""The labelling and rating pages, in a real browser."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from helpers import ffmpeg, pictures
from playwright.sync_api import expect

expect.set_options(timeout=15_000)
MARKUP = "<img src=x onerror=document.title='run'>"


@pytest.fixture
def video(bench):
    return Path(shutil.copy(bench / "0000_480x240_30fps.mp4", "talk.mp4"))


def stored():
    [clip] = json.loads(Path("annotations.json").read_text("utf-8"))["clips"]
    return clip["regions"]


def store(regions, **extra):
    clip = {"video": "talk.mp4", "width": 480, "height": 240, "regions": regions}
    Path("annotations.json").write_text(json.dumps({"version": 1, "clips": [clip], **extra}))


def truth(bench, frame=5):
    regions = json.loads((bench / "annotations.json").read_text())["clips"][0]["regions"]
    return [region for region in regions if region["frame"] == frame]


def visit(page, url, frame=0):
    page.goto(url)
    expect(page.locator("#canvas")).to_have_attribute("data-frame", "0")
    if frame:
        press(page, "g", *str(frame), "Enter")
        expect(page.locator("#canvas")).to_have_attribute("data-frame", str(frame))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, regions=None):
    if regions is not None:
        expect(page.locator("#counts")).to_contain_text(re.compile(f"^{regions} region"))
    expect(page.locator("#status")).to_have_text("Saved")
    return stored()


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


def test_other_tabs_and_outside_edits_are_never_overwritten_silently(page, server, video, bench):
    region = truth(bench)[0] | {"frame": 0}
    store([region])
    url, other = server("label")[1], page.context.new_page()
    for tab in (page, other):
        visit(tab, url)
    other.route("**/api/state*", lambda route: route.fulfill(json={}))  # It has not looked yet.
    press(page, "e", "A", "Escape")
    assert saved(page)[0]["text"] == "A"
    press(other, "e", "B")
    expect(other.locator("#conflict")).to_be_visible()
    expect(other.locator("#status")).to_contain_text("Not saved")
    assert stored()[0]["text"] == "A"
    other.click("#keep-mine")
    assert saved(other)[0]["text"] == "B"
    expect(page.locator("#text")).to_have_value("B")

    outside = region | {"frame": 3, "note": "kept"}
    store([*stored(), outside], project="kept")
    press(other, "ArrowRight")
    assert saved(other)[1] == outside
    assert json.loads(Path("annotations.json").read_text())["project"] == "kept"
    Path("annotations.json").write_text("{half")
    press(other, "ArrowRight")
    expect(other.locator("#status")).to_contain_text("not valid JSON")
    assert Path("annotations.json").read_text() == "{half"


def test_review_puts_the_doubtful_first(page, server, video, bench):
    good = [r | {"origin": "ocr"} for r in truth(bench) if r["text"].isalpha()][:3]
    store([*good, good[0] | {"text": MARKUP}])
    visit(page, server("label")[1])
    press(page, "v")
    cards = page.locator("#review article")
    expect(cards).to_have_count(4)
    expect(cards.first.locator("textarea")).to_have_value(MARKUP)
    expect(page.locator("#review mark")).to_have_text(["OCR cannot read this in the source"])
    assert page.locator("#review img").count() == 4
    press(page, "Alt+Delete", "Enter")
    assert [region["origin"] for region in saved(page, 3)] == ["person", "ocr", "ocr"]


def test_only_this_users_browser_is_served(server, video):
    url = server("label", video)[1]
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    with httpx.Client(base_url=f"http://{parts.netloc}", trust_env=False) as client:
        frame = "/api/clips/0/frames/0"
        assert client.get(f"{frame}?{parts.query}").status_code == 200
        for path in ("/", frame, f"{frame}?token=x", f"{frame}?token=é", "/api/state"):
            assert client.get(path).status_code == 403
        for header in (
            {"Host": "other.example"},
            {"Origin": "http://other.example"},
            {"Origin": "null"},
        ):
            assert client.get(f"{frame}?{parts.query}", headers=header).status_code == 403
        for path in (
            "/static/%2e%2e/server.py",
            "/talk.mp4",
            "/api/clips/-1/frames/0",
            f"{frame}99",
        ):
            assert client.get(f"{path}?{parts.query}").status_code in (400, 404)


def test_auto_proposes_two_frames_and_keeps_what_is_there(cli, video, bench):
    mine = truth(bench)[0] | {"origin": "person"}
    store([mine])
    cli("label", "--auto")
    regions = stored()
    assert mine in regions
    assert len({region["frame"] for region in regions}) == 2
    assert sum(region["origin"] == "ocr" for region in regions) == len(regions) - 1 > 5
    cli("label", "--auto")
    assert stored() == regions
    Path("notes.mp4").write_text("words")
    cli("label", "notes.mp4", ok=False).refused("notes.mp4", "not a video")


def test_rating_saves_votes_corrected_for_the_order_shown(cli, page, server):
    for folder, colour in (("truth", "white"), ("dark", "black"), ("grey", "gray")):
        Path(folder).mkdir()
        ffmpeg(f"-f lavfi -i color={colour}:size=64x48:duration=0.2", f"{folder}/a.mp4")
    page.clock.install()
    page.goto(server("rate", "--reference", "truth", "dark", "grey")[1])
    page.fill("#name", "=me")
    press(page, "Enter")
    brightness = """(id) => {
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(document.getElementById(id), 0, 0, 1, 1);
        return pen.getImageData(0, 0, 1, 1).data[0];
    }"""
    for done in range(2):
        expect(page.locator("#progress")).to_have_text(f"{done} of 2 rated")
        while page.is_disabled("#again"):
            page.clock.run_for(500)
        first, second = (page.evaluate(brightness, name) for name in ("first", "second"))
        press(page, str(4 + round((second - first) / 128)))
    expect(page.locator("#status")).to_contain_text("last one")
    methods = cli("score", "--votes", "votes.csv", "--json").json["methods"]
    assert {name: row["cmos"] for name, row in methods.items()} == {"grey": -1, "dark": -2}
    assert "'=me" in Path("votes.csv").read_text("utf-8")
