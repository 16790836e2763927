"""`screensr app`, in a real browser."""

import json
import shlex
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from helpers import ffmpeg, pictures, size_of
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect
from web.browsing import MARKUP, press

FONT = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
SLIDES = [
    {(8, 8): "Agenda"},
    {(8, 8): "Budget", (90, 8): "Total", (8, 32): "Rent", (90, 32): "475"},
]
CANVAS = "canvas.toDataURL()"
LAYOUT = """() => [...document.querySelectorAll("button, a, select, input, canvas, code")]
    .filter((node) => node.checkVisibility({ opacityProperty: true }))
    .filter((node) => {
        const { x, y, right, bottom } = node.getBoundingClientRect();
        const top = document.elementFromPoint((x + right) / 2, (y + bottom) / 2);
        const isCovered = !node.contains(top) && !node.matches("#track *, #folder");
        return x < 0 || y < 0 || right > innerWidth || bottom > innerHeight || isCovered;
    }).map((node) => node.outerHTML)"""


@pytest.fixture
def talk():
    """Two slides, of two seconds each."""
    for number, words in enumerate(SLIDES):
        slide = Image.new("RGB", (144, 56), "white")
        for place, word in words.items():
            ImageDraw.Draw(slide).text(place, word, "black", ImageFont.truetype(FONT, 12))
        slide.save(f"{number}.png")
    ffmpeg("-framerate 0.5 -i %d.png -r 2 -t 4 -pix_fmt yuv420p", "talk.mp4")
    return Path("talk.mp4")


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def on_canvas(page, x, y):
    """Where a pixel of the slides is on the page, at true size."""
    area = page.locator("#canvas").bounding_box()
    return area["x"] + area["width"] / 2 + 3 * (x - 72), area["y"] + area["height"] / 2 + 3 * (
        y - 28
    )


def tab_to(page, selector):
    for _ in range(60):
        press(page, "Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def downloaded(page, action):
    with page.expect_download() as started:
        action()
    started.value.save_as(path := Path("downloads", started.value.suggested_filename))
    return path


def test_a_dropped_recording_is_previewed_trimmed_restored_and_removed(cli, page, server, talk):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(server("app", "--folder", "kept")[1])
    expect(page.locator("#folder")).to_have_text(str(Path("kept").absolute()))
    files = page.evaluate_handle(
        """(files) => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files)
                transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [[talk.name, list(talk.read_bytes())], ["notes.mp4", list(b"words")]],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})
    expect(page.locator("#jobs .fault")).to_contain_text("not a video")
    expect(page.locator("#plan")).to_contain_text("432×168 · 0:04 longTakes")
    assert page.evaluate(LAYOUT) == []
    assert page.locator("#canvas").bounding_box()["height"] > 400

    page.click("#zoom")
    expect(page.locator("#zoom")).to_have_text("100%")
    drag(page, on_canvas(page, 72, 28), on_canvas(page, 30, 28))
    assert float(page.input_value("#split")) == pytest.approx(100 * 30 / 144, abs=1)
    page.click("#crop")
    drag(page, on_canvas(page, 4, 4), on_canvas(page, 64, 28))
    page.click("#crop")
    track = page.locator("#start").bounding_box()
    middle = track["y"] + track["height"] / 2
    drag(page, (track["x"] + 8, middle), (track["x"] + track["width"] * 0.4, middle))
    expect(page.locator("#plan-size")).to_contain_text("180×72 · cropped · 0:01.")
    expect(page.locator("#after-name")).to_have_text("After · fast")
    fast = page.evaluate(CANVAS)
    page.get_by_text("best", exact=True).click()
    expect(page.locator("#after-name")).to_have_text("After · best")
    page.wait_for_function(f"(fast) => {CANVAS} !== fast", arg=fast)

    page.click("#restore")
    expect(page.locator("#download")).to_be_visible()
    result = downloaded(page, lambda: page.click("#download"))
    assert (result.name, size_of(result)) == ("talk_upscaled.mp4", (180, 72))
    command = shlex.split(page.inner_text("#command"))
    assert command[:7] == shlex.split("screensr upscale talk.mp4 --model best --crop 4,4,64,28")
    cli(*command[1:])
    assert np.array_equal(pictures(result), pictures("talk_upscaled.mp4"))

    page.click("#jobs [data-state=done] >> text=Remove")
    page.click("#confirm-remove")
    expect(page.locator("#welcome-text")).to_contain_text("notes.mp4: not a video")
    page.click("#jobs >> text=Remove")
    expect(page.locator("#welcome-title")).to_contain_text("Drop")
    assert [*Path("kept").glob("*/*")] == []


def test_text_is_searched_copied_and_saved_by_keyboard(page, server, talk):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.emulate_media(color_scheme="dark")
    page.goto(server("app", shutil.move(talk, f"{MARKUP}.mp4"))[1])
    expect(page.locator("#name")).to_have_text(f"{MARKUP}.mp4")
    press(page, "/", *"budget", "Enter")
    expect(page.locator("#lines .hit")).to_have_text(["0:02Budget "])
    press(page, "Enter")
    expect(page.locator("#time")).to_have_text("0:02.00")
    press(page, "Escape")
    tab_to(page, "#scrub")
    press(page, "End")
    expect(page.locator("#lines .row")).to_have_text(["Budget Total ", "Rent 475 "])
    assert page.evaluate(LAYOUT) == []

    tab_to(page, "#copy-all")
    press(page, "Enter")
    expect(page.locator("#toast")).to_have_text("Copied 2 lines.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.replace("[?]", "") == "Budget\tTotal\nRent\t475\n"
    tab_to(page, "#select")
    press(page, "Enter", *["ArrowLeft"] * 19, *["Shift+ArrowUp"] * 7, "Enter")
    expect(page.locator("#toast")).to_have_text("Copied 1 line.")
    assert page.evaluate("navigator.clipboard.readText()").strip() == "Budget"

    tab_to(page, "#format")
    page.keyboard.type("Data")
    tab_to(page, "#save-text")
    lines = json.loads(downloaded(page, lambda: press(page, "Enter")).read_text())["lines"]
    assert [(line["time"], line["text"]) for line in lines][:2] == [(0, "Agenda"), (2, "Budget")]

    word = {"text": f"{MARKUP}7", "box": [8, 8, 40, 22], "unsure": True}
    page.route("**/lines", lambda route: route.fulfill(json=[word | {"words": [word]}]))
    press(page, ",")
    expect(page.locator("#lines .unsure")).to_have_text(word["text"])
    tab_to(page, "#lines .unsure")
    press(page, "Enter")
    expect(page.locator("#pixels")).to_contain_text(word["text"])
    ink = "(id) => Math.min(...window[id].getContext('2d').getImageData(0, 0, 99, 50).data)"
    assert max(page.evaluate(ink, f"pixels-{side}") for side in ("before", "after")) < 100
    assert page.title() == f"{MARKUP}.mp4 · screensr"


def test_jobs_outlive_the_tab_and_the_server_and_originals_stay(page, server, talk):
    process, url = server("app", "0.png")
    (first := page.context.new_page()).goto(url)
    expect(first.locator("#plan-size")).to_have_text("432×168")
    expect(first.locator("#timeline")).to_be_hidden()
    with first.expect_response("**/tasks/restore"):
        first.click("#restore")
    first.close()
    process.kill()
    process.wait()
    assert server("app")[1] == url
    handing_over, same = server("app", talk)
    handing_over.wait()
    assert same == url
    page.goto(url)
    expect(page.locator("#jobs b")).to_have_text(["talk.mp4", "0.png"])
    result = downloaded(page, lambda: page.click("#jobs [data-state=done] >> text=Download"))
    assert size_of(result) == (432, 168)
    page.click("#jobs [data-state=new] >> text=Remove")
    expect(page.locator("#jobs b")).to_have_text(["0.png"])
    assert talk.exists()
