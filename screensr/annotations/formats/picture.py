"""What other tools' formats have in common: text on single pictures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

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


def corners(box: Box) -> list[list[int]]:
    return [
        [box.left, box.top],
        [box.right, box.top],
        [box.right, box.bottom],
        [box.left, box.bottom],
    ]
