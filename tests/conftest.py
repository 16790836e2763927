import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

# The networks here are tiny, and threads that spin stall on a busy machine.
os.environ["OMP_NUM_THREADS"] = "1"
# A machine may set years here, which overflows the hub's HTTP client as it connects.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"

from helpers import SCREENSR, STORED, ffmpeg

from screensr.cli.main import main

# These halve Chromium's work. The list of features replaces Playwright's, so it repeats some.
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,"
    "SpareRendererForSitePerProcess,MediaRouter,OptimizationHints,Translate,PaintHolding",
]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """Asserts one clear line that holds these words."""
        assert self.status != 0
        assert self.out == ""
        assert len(self.err.splitlines()) == 1, self.err
        for word in words:
            assert str(word) in self.err


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind in ("STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / f".{kind.lower()}"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture(autouse=True, scope="session")
def _without_installed_fonts():
    """So that seeded renderings are the same on every machine."""
    with patch("matplotlib.font_manager.findSystemFonts", return_value=[]):
        yield


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs the command line in this process. Expects success unless `ok` is False or None."""

    def run(*arguments, ok=True):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["screensr", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        result = Result(stopped.value.code or 0, *capfd.readouterr())
        assert ok is None or (result.status == 0) == ok, result
        return result

    return run


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """Two short rendered clips, their annotations, and the clips at QP 17 and 32 in small/."""
    folder = tmp_path_factory.mktemp("bench")
    shape = ["--clips", "2", "--frames", "12", "--size", "480x240", "--seed", "3"]
    apps = ["--app", "prose", "--app", "menus", "--app", "spreadsheet"]
    subprocess.run([*SCREENSR, "synth", "-o", folder, *shape, *apps], check=True)
    qps = ["--qp", "17", "--qp", "32"]
    subprocess.run([*SCREENSR, "degrade", folder, "-o", folder / "small", *qps], check=True)
    return folder


@pytest.fixture
def clip():
    """Two seconds of a small moving picture."""
    ffmpeg("-f lavfi -i testsrc2=size=64x48:rate=10:duration=2 -pix_fmt yuv420p", "in.mp4")
    return Path("in.mp4")


@pytest.fixture
def stored(tmp_path):
    """Copies the files that release 0.3.0 wrote into the current folder."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def easyocr_weights(tmp_path, monkeypatch):
    home = tmp_path / "easyocr"
    home.mkdir()
    (home / "model").symlink_to(Path(find_spec("easyocr_en_models").origin).parent / "models")
    monkeypatch.setenv("EASYOCR_MODULE_PATH", str(home))


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright runs, `asyncio.run` fails in other tests."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_ARGUMENTS
        )


@pytest.fixture
def page(browser):
    """Fails the test on any script error, and on any request that leaves this machine."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.on("request", lambda r: r.url.startswith(local) or faults.append(r.url))
    context.set_default_timeout(20_000)
    yield context.new_page()
    context.close()
    assert not faults
