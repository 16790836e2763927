"""The words around an edit, which the language model reads with it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from screensr.core.frame import Box
from screensr.correction.edits import Edit

_WORDS_ABOVE = 10
_WORDS_BEFORE = 30
_WORDS_AFTER = 2
_PARAGRAPH_WORDS = 4


class Phrases(NamedTuple):
    """Up to a word, through it, and a little beyond."""

    before: str
    through: str
    beyond: str


def paragraph_of(
    number: int, boxes: Sequence[Box], lines: Sequence[list[str]]
) -> tuple[list[str], list[str]]:
    """The words of the lines above and below this one, where they seem to run on."""
    box = boxes[number]
    found: dict[bool, list[str]] = {False: [], True: []}
    for other, tokens in zip(boxes, lines, strict=True):
        down = (other.top + other.bottom - box.top - box.bottom) / 2 / box.size.height
        is_next = 0.5 < abs(down) < 1.6 and abs(other.left - box.left) < 2 * box.size.height
        if is_next and len(tokens if down < 0 else lines[number]) > _PARAGRAPH_WORDS:
            found[down > 0] = tokens
    return found[False][-_WORDS_ABOVE:], found[True]


def phrases(above: list[str], line: list[str], below: list[str], edit: Edit, text: str) -> Phrases:
    before = [*above, *line[: edit.start]][-_WORDS_BEFORE:]
    after = [token for token in [*line[edit.stop :], *below] if token][:_WORDS_AFTER]
    beyond = _join([*before, text, *after]) if after else _join([*before, text]) + "\n"
    return Phrases(_join(before), _join([*before, text]), beyond)


def _join(tokens: Iterable[str]) -> str:
    return " ".join(filter(None, tokens))
