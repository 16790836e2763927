"""A recording's text, and what can be done with it."""

import itertools
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Self

from pydantic import BaseModel, PrivateAttr, ValidationError

from screensr.core.errors import ScreensrError
from screensr.core.files import read_json
from screensr.core.frame import Box, Pixels, Size
from screensr.transcript import formats
from screensr.transcript.formats.text import text_rows
from screensr.transcript.layout import Block, lay_out
from screensr.transcript.lines import Line, Slide, Word
from screensr.transcript.recording import Recording, View
from screensr.transcript.search import find
from screensr.video.convert import to_rgb

__all__ = ["Line", "Slide", "Transcript", "Word"]


class Transcript(BaseModel):
    """What `screensr.transcribe` returns. Its fields are the keys of `transcribe --json`.

    Example:
        >>> transcript = screensr.transcribe("talk.mp4")
        >>> [(line.time, line.text) for line in transcript.find("budget")]
        [(62.0, 'Budget for 2027')]
        >>> transcript.save("slides.pdf")
    """

    name: str = ""
    """The recording's file name."""
    width: int
    height: int
    """Of the cropped and enlarged picture, which the boxes refer to."""
    crop: Box | None = None
    """The part of the recording that was read, in its own pixels."""
    still: bool = False
    """Whether the recording is a single picture."""
    lines: list[Line]
    """By the time at which they appear, and then in reading order."""
    slides: list[Slide] = []
    unread: dict[str, int] = {}
    """How many lines were left out, for each script that could not be read."""

    _view: View | None = PrivateAttr(None)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], source: str | os.PathLike[str] | None = None
    ) -> Self:
        """From a saved `.json`. Saving slides takes the recording too, as `source`."""
        try:
            transcript = cls.model_validate(read_json(Path(path)))
        except ValidationError, TypeError:
            raise ScreensrError(f"{path}: not a transcript of one recording") from None
        if source is not None:
            size = Size(transcript.width, transcript.height)
            transcript._view = View(Path(source), crop=transcript.crop, size=size)
        return transcript

    def at(self, time: float) -> list[Line]:
        """The lines on show at a time in seconds, with their boxes where they are then."""
        time = round(time, 3)
        return [line.at(time) for line in self.lines if line.time <= time < line.end]

    def find(self, words: str) -> list[Line]:
        """The lines that hold these words, ignoring case and accents and forgiving a letter."""
        return find(self.lines, words)

    def text(
        self,
        time: float | None = None,
        box: tuple[int, int, int, int] | None = None,
        marks: bool = True,
    ) -> str:
        """Laid-out text: code is indented, and tabs separate a table's cells.

        Args:
            time: Only what is on show then. By default every line, under the time it appears.
            box: Only the words whose middles are in this (left, top, right, bottom).
            marks: Follow each unsure number with `[?]`.
        """
        if time is None and box is None:
            return "".join(f"{row}\n" for row in text_rows(self, marks))
        lines = self.at(min((ln.time for ln in self.lines), default=0) if time is None else time)
        if box is not None:
            parts = ((ln, [w for w in ln.words if _is_in(w.box, Box(*box))]) for ln in lines)
            lines = [line.with_words(words) for line, words in parts if words]
        return "".join(f"{row.text}\n" for block in lay_out(lines, marks) for row in block.rows)

    def passages(self, marks: bool = True) -> Iterator[tuple[Line, list[Block]]]:
        """For each time at which text appears: its first line, and the rows that hold new text."""
        shown: list[Line] = []
        for time, group in itertools.groupby(self.lines, lambda line: line.time):
            new = list(group)
            shown = [line for line in shown if line.end > time] + new
            blocks = lay_out([line.at(time) for line in shown], marks)
            yield new[0], [part for block in blocks if (part := block.since(time)).rows]

    def pictures(self) -> Iterator[tuple[Slide, Pixels]]:
        """Each slide, restored from the recording as (height, width, 3) RGB."""
        if self._view is None:
            raise ScreensrError(f"{self.name}: slides need the recording; give it as the source")
        # A slide that was gone back to may be at its fullest after those that follow it.
        steps_back = (
            n for n in range(1, len(self.slides)) if self.slides[n].frame < self.slides[n - 1].frame
        )
        for start, stop in itertools.pairwise([0, *steps_back, len(self.slides)]):
            slides = {slide.frame: slide for slide in self.slides[start:stop]}
            with (
                Recording(self._view) as recording,
                closing(recording.samples(list(slides))) as seen,
            ):
                for sample in seen:
                    yield slides[sample.number], to_rgb(sample.restored)

    def save(
        self, path: str | os.PathLike[str], marks: bool = True, overwrite: bool = False
    ) -> None:
        """As .txt, .json, .csv, .srt, .vtt, .pdf or .html, by the suffix."""
        formats.check_output(Path(path), overwrite, [self._view.source] if self._view else [])
        formats.save([self], Path(path), marks)


def _is_in(word: Box, box: Box) -> bool:
    x, y = (word.left + word.right) / 2, (word.top + word.bottom) / 2
    return box.left <= x < box.right and box.top <= y < box.bottom
