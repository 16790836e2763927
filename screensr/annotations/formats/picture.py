"""What other tools' formats have in common: text on single pictures."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from screensr.core.frame import Box, Size


class Mark(NamedTuple):
    box: Box
    text: str
    origin: str | None = None


@dataclass
class Picture:
    name: str
    size: Size | None = None
    marks: list[Mark] = field(default_factory=list)
    frame: int | None = None
    """Set where `name` is a video."""

    def add(self, points: Iterable[Iterable[float]], text: str, origin: str | None = None) -> None:
        """A polygon becomes its bounding box. Text marked as illegible is left out."""
        if not isinstance(text, str):
            raise ValueError(f"a region's text is {text!r}, not a string")
        if text.strip() and text.strip() != "###":
            self.marks.append(Mark(Box.around(points), text, origin))


class Sample(NamedTuple):
    """What a file's format is told by."""

    name: str
    first_line: str
    json: object
    """None unless the file is JSON."""

    def has(self, *keys: str) -> bool:
        """Whether it is a JSON object with one of these keys."""
        return isinstance(self.json, dict) and any(key in self.json for key in keys)


class Format(Protocol):
    """A module of this package."""

    def recognises(self, sample: Sample) -> bool: ...

    def read(self, path: Path) -> Iterator[Picture]: ...

    def write(self, pictures: list[Picture], folder: Path) -> dict[str, str]:
        """The names and the contents of the files that go into `folder`, beside the pictures."""


def corners(box: Box) -> list[list[int]]:
    return [
        [box.left, box.top],
        [box.right, box.top],
        [box.right, box.bottom],
        [box.left, box.bottom],
    ]


def folder_name(folder: Path) -> str:
    """Also of "." and ".."."""
    return os.path.basename(os.path.abspath(folder))
