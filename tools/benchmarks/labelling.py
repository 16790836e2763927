"""Time the labelling page in Chromium, on a ten-minute clip with 1,000 regions on a frame.

python tools/benchmarks/labelling.py TEN_SECONDS_OF_1080P
"""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from timing import SCREENSR, ffmpeg

UNTIL_SHOWN = """async ([action, frame]) => {
    await new Promise((resolve) => setTimeout(resolve, 150)); // A quick person's pace.
    const started = performance.now();
    const canvas = document.getElementById("canvas"), field = document.getElementById("frame");
    if (action === "jump") {
        field.value = frame;
        field.dispatchEvent(new Event("change"));
    } else canvas.dispatchEvent(new KeyboardEvent("keydown", { key: action, bubbles: true }));
    do await new Promise(requestAnimationFrame); while (canvas.dataset.frame != frame);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - started;
}"""
COUNT_PAINTS = """() => {
    window.paints = [];
    const tick = (time) => (paints.push(time), requestAnimationFrame(tick));
    requestAnimationFrame(tick);
}"""


def show(name: str, milliseconds: list[float]) -> None:
    *_, second, worst = sorted(milliseconds)
    print(f"{name}: median {median(milliseconds):.0f} ms, worst {second:.0f} and {worst:.0f} ms")


clip = Path(sys.argv[1]).absolute()
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    os.chdir(folder)
    ffmpeg("-i", clip, "-preset", "veryfast", "-crf", 18, "short.mp4")
    ffmpeg("-stream_loop 59 -i short.mp4 -c copy long.mp4")
    boxes = [[x, y, x + 60, y + 18] for y in range(0, 1040, 26) for x in range(0, 1875, 75)]
    regions = [{"frame": 0, "box": box, "text": "text"} for box in boxes]
    listed = {"video": "long.mp4", "width": 1920, "height": 1080, "regions": regions}
    Path("annotations.json").write_text(json.dumps({"version": 1, "clips": [listed]}))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1600, "height": 900})

    started = time.perf_counter()
    server = subprocess.Popen(
        [*SCREENSR, "label", "--no-browser"], stdout=subprocess.PIPE, text=True
    )
    with ExitStack() as cleanup:
        cleanup.callback(server.terminate)
        page.goto(server.stdout.readline())
        page.wait_for_selector("#canvas[data-frame]")
        print(f"From the command to the first frame: {time.perf_counter() - started:.2f} s")
        page.wait_for_selector("#marks .suggested")
        print(f"To the suggestions: {time.perf_counter() - started:.1f} s")

        area = page.locator("#canvas").bounding_box()
        page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2 + 4)
        page.mouse.down()
        page.evaluate(COUNT_PAINTS)
        page.mouse.move(300, 200, steps=120)
        paints = page.evaluate("paints")
        page.mouse.up()
        show(
            f"A paint while dragging among {len(boxes)} regions",
            [b - a for a, b in itertools.pairwise(paints)],
        )

        jumps = random.Random(0).sample(range(100, 17_900), 20)
        show("Jump", [page.evaluate(UNTIL_SHOWN, ["jump", frame]) for frame in jumps])
        show("Next frame", [page.evaluate(UNTIL_SHOWN, [".", jumps[-1] + n]) for n in range(1, 41)])
        show(
            "Previous frame",
            [page.evaluate(UNTIL_SHOWN, [",", jumps[-1] + n]) for n in range(39, 14, -1)],
        )
