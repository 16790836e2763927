"""No edit in the labeller is lost or misplaced."""

import json
import random
from pathlib import Path

import pytest
from helpers import ffmpeg
from playwright.sync_api import expect
from web.browsing import lose_answer, press, rows, saved, store, stored, visit


@pytest.fixture(autouse=True)
def _video(_in_empty_folder):
    ffmpeg("-f lavfi -i color=white:size=480x240:duration=0.2", "talk.mp4")


def texts(regions):
    return [region["text"] for region in regions]


def test_typing_stays_in_its_region_whatever_another_tab_does(page, server):
    store(rows("one", "two", "three", "four"))
    url, other = server("label")[1], page.context.new_page()
    for tab in (page, other):
        visit(tab, url)
    press(page, "Shift+Tab", "e", "End", "1")
    press(other, "Tab", "Delete", "e", "End", "!")
    expect(page.locator("#selected")).to_contain_text("Region 3 of 3")
    press(page, "2")
    assert texts(saved(page)) == ["two!", "three", "four12"]
    press(other, "Escape", "Escape", "Shift+Tab")
    expect(other.locator("#text")).to_have_value("four12")
    press(other, "Delete")
    expect(page.locator("#selected")).to_contain_text("removed elsewhere")
    press(page, "p", "x")
    assert texts(saved(page, 3)) == ["two!", "three", "four12px"]


def test_another_programs_edits_are_never_overwritten(page, server):
    first, second = rows("one", "two")
    first["hash"] = 2**63 + 1
    store([first, second])
    visit(page, server("label")[1])
    press(page, "e", "A")
    assert saved(page) == [first | {"text": "A"}, second]

    def change_outside(text):
        page.route("**/sync", lambda route: route.abort())
        press(page, "m")
        expect(page.locator("#status")).to_contain_text("Not saved")
        data = json.loads(Path("annotations.json").read_text())
        data["clips"][0]["regions"][0]["text"] = text
        Path("annotations.json").write_text(json.dumps(data | {"project": "kept"}))
        page.unroute("**/sync")
        expect(page.locator("#banner")).to_be_visible()
        press(page, "e")  # The banner leaves the focus alone.
        assert stored()[0]["text"] == text

    change_outside("B")
    page.click("#keep-mine")
    assert texts(saved(page)) == ["Ame", "two"]
    press(page, "e", "End")
    change_outside("C")
    press(page, "Escape", "w", "Enter")
    assert texts(saved(page)) == ["C", "two"]
    press(page, "Control+z")
    assert saved(page) == [first | {"text": "Ameme"}, second]
    assert json.loads(Path("annotations.json").read_text())["project"] == "kept"

    whole = Path("annotations.json").rename("moved.json").read_text()
    expect(page.locator("#status")).to_have_text("Not saved: the file was moved or deleted")
    page.click("#restore")
    saved(page)
    assert Path("annotations.json").read_text() == whole
    Path("annotations.json").write_text("{half")
    press(page, "Tab", "Delete")
    expect(page.locator("#status")).to_contain_text("not valid JSON")
    assert Path("annotations.json").read_text() == "{half"


def test_clips_are_found_from_the_real_folder_of_a_linked_file(page, server):
    Path("deep/down").mkdir(parents=True)
    Path("link").symlink_to("deep/down")
    visit(page, server("label", "talk.mp4", "--annotations", "link/a.json")[1])
    expect(page.locator("#status")).to_have_text("Nothing to save yet")
    press(page, "n")
    expect(page.locator("#status")).to_have_text("Saved")
    [clip] = json.loads(Path("deep/down/a.json").read_text())["clips"]
    assert clip["video"] == "../../talk.mp4"


class Tab:
    """A person who works on regions of their own, and knows what those should say."""

    def __init__(self, context, url, names):
        self.context, self.url = context, url
        self.texts = {name: name for name in names}
        self.page = self.typing_in = None

    def open(self):
        self.page, self.typing_in = self.context.new_page(), None
        self.page.on("dialog", lambda dialog: dialog.accept())
        visit(self.page, self.url)

    def select(self, name):
        press(self.page, "Escape")
        while not self.page.input_value("#text").startswith(name):
            press(self.page, "Tab")
        assert self.page.input_value("#text") == self.texts[name]
        self.typing_in = None

    def type(self, chance):
        if self.typing_in is None or chance.random() < 0.3:
            self.select(name := chance.choice(list(self.texts)))
            press(self.page, "e", "End")
            self.typing_in = name
        self.page.keyboard.type(letters := "".join(chance.choices("pnxmc", k=2)))
        self.texts[self.typing_in] += letters

    def replace_region(self, chance, name):
        self.select(removed := chance.choice(list(self.texts)))
        del self.texts[removed]
        press(self.page, "Delete", "n", "e", *name)
        self.texts[name], self.typing_in = name, name


@pytest.mark.parametrize("seed", [1])
def test_edits_survive_restarts_reloads_lost_answers_and_two_tabs(page, server, seed):
    chance, names = random.Random(seed), [f"{n:02}" for n in range(6)]
    store(rows(*names))
    process, url = server("label")
    page.context.route("**/read", lambda route: route.fulfill(json=[""]))
    page.context.route("**/sync", lambda route: lose_answer(route) if losing else route.continue_())
    tabs = [Tab(page.context, url, names[n::2]) for n in range(2)]
    losing = False
    actions = ["type"] * 22 + ["replace"] * 6 + ["lose"] * 6 + ["reload", "close", "server"] * 4
    chance.shuffle(actions)
    for number, action in enumerate(actions, len(names)):
        tab, is_up = chance.choice(tabs), process.is_running()
        if action == "server" and is_up:
            process.kill()
            process.wait()
        elif action == "server":
            process, again = server("label")
            assert again == url
        elif action == "lose":
            losing = not losing
        elif tab.page is None or action == "reload":
            if is_up:
                was_losing, losing, tab.typing_in = losing, False, None
                tab.open() if tab.page is None else visit(tab.page, url)
                losing = was_losing
        elif action == "close":
            tab.page = tab.page.close()
        elif action == "type":
            tab.type(chance)
        else:
            tab.replace_region(chance, f"{number:02}")
    losing = False
    visit(page, url)
    assert sorted(texts(saved(page))) == sorted(t for tab in tabs for t in tab.texts.values())
