"""The text of rendered lines: prose, code, labels and numbers."""

import re
import string
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pydoc_data.topics import topics
from random import Random
from typing import NamedTuple

from screensr.networks.alphabet import LATIN
from screensr.synth.words import Words

_PACKAGES = "accelerate av matplotlib numpy onnx PIL pydantic rich typer".split()
"""Whose source and docstrings are real code and English. Training needs them all anyway."""
_SUFFIXES = {".py", ".js", ".css", ".html", ".h"}
_MOST_FILES = 700
_PROSE = re.compile(r"(?:[A-Za-z']+[,.;:]? ){6}")
_MARKS = LATIN[LATIN.index("€") :]
_ANY = 3 * (string.ascii_letters + string.digits) + string.punctuation + _MARKS
_ACCENTS = {
    letters[0]: letters[1:]
    for letters in """aáàâäãåąăæā cçčć dďđ eéèêëęěėē gğ iíìîï\u0131ī lłľ nñńň oóòôöõøőœ rř sšśşșß
    tťț uúùûüůűū yý zžźż""".split()
}


class _Corpus(NamedTuple):
    code: list[str]
    prose: list[str]
    vocabulary: list[str]


@cache
def _corpus() -> _Corpus:
    folders = [Path(s.origin).parent for name in _PACKAGES if (s := find_spec(name)) and s.origin]
    files = sorted(
        path
        for folder in folders
        for path in folder.rglob("*.*")
        if path.suffix in _SUFFIXES and not {"test", "tests"} & {*path.relative_to(folder).parts}
    )
    files = Random(0).sample(files, min(len(files), _MOST_FILES))
    texts = [*topics.values(), *(path.read_text("utf-8", "replace")[:40_000] for path in files)]
    unique = dict.fromkeys(line.strip() for text in texts for line in text.splitlines())
    lines = [line for line in unique if line and line.isascii() and line.isprintable()]
    prose = dict.fromkeys(line.lstrip("#/* ") for line in lines if _PROSE.search(line))
    vocabulary = sorted(set(re.findall(r"\b[a-z]{3,14}\b", " ".join(prose))))
    return _Corpus([line for line in lines if not _PROSE.search(line)], list(prose), vocabulary)


def prose(random: Random) -> str:
    text = " ".join(random.choice(_corpus().prose).split()[random.randrange(4) :])
    text = re.sub(r"[`*]+|:\w+:", "", text)
    text = text.replace("'", "’") if random.random() < 0.3 else text
    return text[:1].upper() + text[1:] if random.random() < 0.3 else text


def code(random: Random) -> str:
    """A long line may start at any word, since only its start will fit."""
    words = random.choice(_corpus().code).split(" ")
    return " ".join(words[random.choice([0, random.randrange(len(words))]) :])


def rare_words(random: Random) -> str:
    """Every word is as likely as any other, so that the recogniser trusts shapes over habit."""
    case = random.choice([str.lower, str.title, str.title, str.capitalize, str.upper])
    words = case(" ".join(random.choices(_corpus().vocabulary, k=random.randint(1, 6)))).split()
    return random.choice([" "] * 12 + ["_", "", "-", ".", "/", " – ", " • ", " | "]).join(words)


def noise(random: Random) -> str:
    """Keys, hashes and other strings that nothing gives away."""
    letters = random.choice([_ANY, _ANY, "0123456789abcdef", string.ascii_uppercase + "0123456789"])
    return " ".join("".join(random.choices(letters, k=random.randint(1, 12))) for _ in range(6))


def accented(random: Random, text: str) -> str:
    def accent(letter: str) -> str:
        if letter.lower() not in _ACCENTS or random.random() > 0.2:
            return letter
        marked = random.choice(_ACCENTS[letter.lower()])
        return marked.upper() if letter.isupper() else marked

    return "".join(map(accent, text))


def number(random: Random) -> str:
    """Every digit is random, so that none can be guessed from the others."""
    if random.random() < 0.3:
        return Words(random).number()
    amount = random.uniform(1, 10) * 10 ** random.randint(-1, 6)
    text = format(
        amount, random.choice([".0f", ".0f", ",.0f", ",.2f", ",.2f", ".1f", ".2f", ".3f"])
    )
    if random.random() < 0.06:
        text = text.translate(str.maketrans(",.", ".,"))
    if amount < 1000 and random.random() < 0.35:
        text += "%"
    shapes = {"{}": 30, "-{}": 6, "${}": 3, "€{}": 1, "£{}": 1, "({})": 1, "+{}": 1, "{} €": 1}
    return random.choices(list(shapes), list(shapes.values()))[0].format(text)
