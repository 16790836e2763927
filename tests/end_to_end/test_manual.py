"""The manual and the help stay true to the commands."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from screensr.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands


def examples(text):
    lines = re.findall(r"(?:^ *|\| )screensr ([^|#\n]+)", text, re.MULTILINE)
    return [shlex.split(line) for line in lines]


def check(words):
    COMMANDS[words[0]].make_context(words[0], words[1:])


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_examples_that_it_accepts(cli, name):
    found = examples(cli(name, "--help").out)
    assert name in [words[0] for words in found]
    for words in found:
        check(words)


def test_the_manuals_commands_are_accepted():
    blocks = re.findall(r"```sh\n(.*?)```", "".join(p.read_text() for p in PAGES), re.DOTALL)
    found = examples("".join(blocks))
    assert len(found) > 30
    for words in found:
        check(words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
