"""What the tests of the pages share."""

import json
import re
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Error, expect

expect.set_options(timeout=30_000)
MARKUP = "<img src=x onerror=document.title='run'>"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def lose_answer(route):
    """The server does the work, but the page never hears of it."""
    with suppress(Error):  # The server may be down as well.
        route.fetch()
    with suppress(Error):  # The tab may have closed.
        route.abort()


def stored():
    [clip] = json.loads(Path("annotations.json").read_text("utf-8"))["clips"]
    return [{k: v for k, v in region.items() if k != "screensr_id"} for region in clip["regions"]]


def store(regions, **extra):
    clip = {"video": "talk.mp4", "width": 480, "height": 240, "regions": regions}
    Path("annotations.json").write_text(json.dumps({"version": 1, "clips": [clip], **extra}))


def rows(*texts):
    """Regions on frame 0, one below the other."""
    boxes = ([10, 24 * n, 200, 24 * n + 20] for n in range(len(texts)))
    return [
        {"frame": 0, "box": box, "text": text, "origin": "person"}
        for box, text in zip(boxes, texts, strict=True)
    ]


def visit(page, url, frame=0):
    """Opens the labeller."""
    page.goto(url)
    expect(page.locator("#canvas")).to_have_attribute("data-frame", "0")
    if frame:
        press(page, "g", *str(frame), "Enter")
        expect(page.locator("#canvas")).to_have_attribute("data-frame", str(frame))


def saved(page, regions=None):
    """Waits until the labeller says so, and returns the file's regions."""
    if regions is not None:
        expect(page.locator("#counts")).to_contain_text(re.compile(f"^{regions} region"))
    expect(page.locator("#status")).to_have_text("Saved")
    return stored()
