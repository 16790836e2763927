"""A line of text at its place on a page."""

from typing import NamedTuple

from screensr.core.frame import Box, Correction


class TextLine(NamedTuple):
    box: Box
    text: str
    confidence: float
    corrections: tuple[Correction, ...] = ()
    """Those that `text` has had."""
    centres: tuple[float, ...] = ()
    """If it is corrected and on one row: each character's column, from the box's left."""

    def moved(self, x: int, y: int) -> "TextLine":
        corrections = tuple(c._replace(box=c.box.moved(x, y)) for c in self.corrections)
        return self._replace(box=self.box.moved(x, y), corrections=corrections)
