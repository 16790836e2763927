"""The manual and the help stay true to the product."""

import re
import shlex
import shutil
from itertools import filterfalse
from pathlib import Path

import numpy as np
import pytest
import typer
from helpers import STORED, ffmpeg

from screensr.cli.main import build_app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(build_app()).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# Examples that serve a page, train, or need a stream, a cluster or a download. Here they are only
# parsed; the tests of their packages run them.
NOT_RUN = re.compile(
    r"screensr (app|rate|train|demo|label(?!.*--auto))|upscale - |://|--ray|\.pth|runs/"
    r"|correct.text|--lpips|--engine easyocr|--device cuda"
)
# Edits that make an example take a moment, and let it replace an earlier example's result.
EDITS = {
    r"^screensr synth .*": r"\g<0> --clips 1 --frames 2 --size 180x120 --app menus",
    r"^screensr (cer|evaluate) (?!.*--model).*": r"\g<0> --model lanczos",
    r"^screensr (cer|evaluate|degrade) (?!.*--(protocol|route)).*": r"\g<0> --qp 22",
    r"--protocol everyday(?!.*--route)": r"\g<0> --route 480p",
    r"--crop \S+": "--crop 0,0,64,24",
    r"^screensr (synth|upscale|convert|evaluate|degrade|transcribe) .*": r"\g<0> --overwrite",
}


def blocks(page):
    """Each example's language and text, and the module, if any, that it is to be saved as."""
    parts = re.split(r"^```(\w*)\n(.*?)^```", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for before, language, text in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        module = re.search(r"`(\w+\.py)`", before)
        yield language, text, module and module[1]


def commands(text):
    return re.findall(r"(?:^ *|\| )(screensr [^|#>\n]+)", text.replace("\\\n", " "), re.MULTILINE)


def parse(command):
    _, name, *arguments = shlex.split(command)
    COMMANDS[name].make_context(name, arguments)
    return name


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    """The files that the examples name: a corner of a spreadsheet, small so that it is quick."""
    folder = tmp_path_factory.mktemp("manual")
    source = STORED / "0000_480x240_30fps.mp4"
    ffmpeg("-i", source, "-vf", "crop=144:48:0:8,scale=72:24", "-frames", 1, folder / "shot.jpg")
    still = "-r 1/60 -frames 4 -pix_fmt yuv420p".split()
    ffmpeg("-loop 1 -framerate 1/60 -i", folder / "shot.jpg", *still, folder / "talk.mp4")
    return folder


@pytest.fixture
def named_files(media):
    shutil.copytree(media, ".", dirs_exist_ok=True)
    Path("recordings").mkdir()
    for name in ("in.mp4", "lecture.mp4", "meeting.mp4", "mended.mp4", "recordings/talk.mp4"):
        shutil.copy("talk.mp4", name)
    shutil.copy("shot.jpg", "line.jpg")
    Path("votes.csv").write_text("method,vote\nours,-1\nours,0\nlanczos,-2\nlanczos,-3\n")
    box = '[{"transcription": "Sort", "points": [[2, 2], [20, 2], [20, 12], [2, 12]]}]'
    Path("Label.txt").write_text(f"line.jpg\t{box}\n")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_examples_that_it_accepts(cli, name):
    assert name in [parse(command) for command in commands(cli(name, "--help").out)]


def test_the_manual_shows_every_command():
    shown = {parse(c) for page in PAGES for block in blocks(page) for c in commands(block[1])}
    assert shown | {"demo", "models"} == set(COMMANDS)


@each_page
def test_the_examples_run_in_order(page, cli, named_files, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    names = {"frame": np.zeros((36, 64, 3), np.uint8)}
    for language, text, module in blocks(page):
        if language == "python" and module:
            Path(module).write_text(text)
        elif language == "python" and not NOT_RUN.search(text):
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            for command in filterfalse(NOT_RUN.search, commands(text)):
                for pattern, replacement in EDITS.items():
                    command = re.sub(pattern, replacement, command)
                cli(*shlex.split(command)[1:])


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
