"""The rating page, in a real browser."""

import csv
import random
from pathlib import Path

import pytest
from helpers import ffmpeg
from playwright.sync_api import expect
from web.browsing import lose_answer, press

BRIGHTNESS = """() => ["first", "second"].map((id) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(document.getElementById(id), 0, 0, 1, 1);
    return pen.getImageData(0, 0, 1, 1).data[0];
})"""
NO_WAITS = "{ const wait = setTimeout; window.setTimeout = (run, ms) => wait(run, ms / 20); }"


def grey_clip(path, level, size="64x48"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    ffmpeg(f"-f lavfi -i color=0x{f'{level:02x}' * 3}:size={size}:duration=0.08", path)


def start(page, url, name):
    page.goto(url)
    page.fill("#name", name)
    page.click("#start")


def votes():
    with Path("votes.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def watch(page):
    """The brightness of the two clips, once the page asks about them."""
    expect(page.locator("#scale")).to_be_visible()
    return page.evaluate(BRIGHTNESS)


def test_votes_are_typed_as_labelled_and_corrected_for_the_order(cli, page, server):
    for folder, level in (("truth", 255), ("dark", 0), ("grey", 128)):
        grey_clip(f"{folder}/a.mp4", level)
    page.context.add_init_script(NO_WAITS)
    url = server("rate", "--reference", "truth", "dark", "grey")[1]
    start(page, url, "=Ann")
    clips = watch(page)
    press(page, "Alt+2", "3")
    expect(page.locator("#note")).to_contain_text("with its sign")
    assert not Path("votes.csv").exists()
    press(page, "+", "3")
    expect(page.locator("#progress")).to_have_text("1 of 2 rated")
    assert int(votes()[0]["vote"]) == (3 if clips[0] > clips[1] else -3)
    press(page, "u")
    assert watch(page) == clips
    assert votes() == []

    page.keyboard.type(f"{round((clips[1] - clips[0]) / 128):+}")

    # Both tabs are asked about the last clip.
    watch(page)
    start(other := page.context.new_page(), url, "=ann ")
    first, second = watch(other)
    press(page, "0")
    expect(page.locator("#status")).to_contain_text("last one")
    other.keyboard.type(f"{round((second - first) / 128):+}")
    expect(other.locator("#note")).to_contain_text("replaced a vote")
    methods = cli("score", "--votes", "votes.csv", "--json").json["methods"]
    assert {name: row["cmos"] for name, row in methods.items()} == {"grey": -1, "dark": -2}
    assert [vote["rater"] for vote in votes()] == ["'=Ann"] * 2


def test_clips_play_pixel_for_pixel_or_the_vote_says_how_large(page, server):
    for folder in ("truth", "ours"):
        grey_clip(f"{folder}/a.mp4", 200, "1920x1080")
    page.context.add_init_script(NO_WAITS)
    page.add_init_script("""addEventListener("ended", ({ target }) => {
        const { x, y, width, height } = target.getBoundingClientRect();
        const onTop = document.elementFromPoint(960, 540) === target;
        if (!target.hidden) window.shown = [x, y, width, height, onTop];
    }, true)""")
    url = server("rate", "--reference", "truth", "ours")[1]
    for size, laid_out in (((1920, 1080), [0, 0, 1920, 1080]), ((1280, 800), [0, 40, 1280, 720])):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        start(page, url, f"screen {size[0]}")
        watch(page)
        assert page.evaluate("shown") == [*laid_out, True]
        assert ("too small" in page.inner_text("#too-small")) == (size[0] < 1920)
        question, buttons = (page.locator(name).bounding_box() for name in ("#status", "#scale"))
        assert question["y"] + question["height"] <= buttons["y"] < size[1] - buttons["height"]
        press(page, "0")
        expect(page.locator("#status")).to_contain_text("last one")
    sizes = [(vote["clip_size"], vote["shown_size"]) for vote in votes()]
    assert sizes == [("1920x1080", "1920x1080"), ("1920x1080", "1280x720")]


def test_clips_of_one_name_are_rated_apart_and_old_votes_are_kept(page, server):
    grey_clip("one/a.mp4", 250)
    grey_clip("two/a.mp4", 50)
    Path("votes.csv").write_text("rater,method,clip,level,vote,shown\nBo,fast,b.mp4,22,-1,first\n")
    page.context.add_init_script(NO_WAITS)
    sources = ["--reference", "one", "--reference", "two"]
    start(page, server("rate", *sources, "--model", "lanczos", "--qp", 22)[1], "bo")
    for _ in range(2):
        page.keyboard.type("0" if watch(page)[0] > 128 else "+1")
    expect(page.locator("#status")).to_contain_text("last one")
    found = {(vote["rater"], vote["clip"], abs(int(vote["vote"]))) for vote in votes()}
    assert found == {("Bo", "b.mp4", 1), ("Bo", "one/a.mp4", 0), ("Bo", "two/a.mp4", 1)}


@pytest.mark.parametrize("seed", [1])
def test_votes_survive_restarts_reloads_lost_answers_and_two_tabs(page, server, seed):
    chance, methods = random.Random(seed), [str(level) for level in range(0, 200, 20)]
    for folder, level in (("truth", 255), *((method, int(method)) for method in methods)):
        grey_clip(f"{folder}/a.mp4", level)
    command = ["rate", "--reference", "truth", *methods]
    process, url = server(*command)
    page.context.add_init_script(NO_WAITS)
    page.context.route(
        "**/answers", lambda route: lose_answer(route) if losing else route.continue_()
    )
    tabs, expected, losing = [page.context.new_page() for _ in range(2)], {}, False
    for tab in tabs:
        start(tab, url, "Ann")
    faults = ["none", "lost answer", "restart", "reload", "close"] * 2
    chance.shuffle(faults)
    for fault in faults[:-1]:
        tab = tabs[number := chance.randrange(2)]
        for other in tabs:
            watch(other)
        first, second = watch(tab)
        losing = fault in ("lost answer", "close")
        if fault == "restart":
            process.kill()
            process.wait()
        tab.keyboard.type(f"{(answer := chance.choice([-3, -2, -1, 1, 2, 3])):+}")
        method = str(20 * round(min(first, second) / 20))
        expected[method] = answer if first > second else -answer
        if losing or fault == "restart":
            expect(tab.locator("#fault")).to_contain_text("Trying again")
        if fault == "close" or (fault == "restart" and chance.random() < 0.5):
            tab.close()
            tab = tabs[number] = page.context.new_page()
        losing = False
        if fault == "restart":
            process, again = server(*command)
            assert again == url
        if fault == "reload" or tab.url != url:
            start(tab, url, "ANN")
    for tab in tabs:
        watch(tab)
    assert sorted((vote["method"], int(vote["vote"])) for vote in votes()) == sorted(
        expected.items()
    )
