"""Telling slides apart. A slide goes on for as long as nothing on it is taken away."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from screensr.core.frame import Box, Pixels, Size
from screensr.ocr.detection import areas
from screensr.ocr.lines import overlaps
from screensr.transcript.activity import Activity, Cells
from screensr.transcript.history import Entry, contradicts, extends
from screensr.transcript.lines import Line, Slide
from screensr.transcript.recording import Sample

_EDGE, _DIFFERENT = 10, 16
"""In levels of a thumbnail."""
_POINTER_CELLS = 30
_LEGIBLE = 0.3
_PASSING = 0.8
"""A screen that lasts for one sample is left out if its neighbours show this much of its text."""
_LONGEST_TITLE = 80


@dataclass
class _Screen:
    frame: int
    frame_time: float
    thumbnail: Pixels
    lines: list[Line]
    entries: set[Entry]
    text: Cells
    time: float
    end: float = 0
    samples: int = 1

    @property
    def fullness(self) -> tuple[int, float]:
        """By the amount of text, and then by how well it reads."""
        characters = sum(len(line.text) for line in self.lines)
        return characters, sum(line.confidence for line in self.lines)


class SlideFinder:
    def __init__(self, activity: Activity, page: Size) -> None:
        self._activity, self._page = activity, page
        self._screens: list[_Screen] = []
        self._stirred = np.zeros(activity.changed.shape, int)
        """How often each cell has changed while the text stayed as it was."""
        self._quiet_samples = 0
        self._camera: Cells = np.zeros_like(activity.changed)
        self._shown: set[Entry] = set()

    def update(self, sample: Sample, shown: list[Entry], examined: bool) -> None:
        """For every sample. Unless it was `examined`, nothing of note has changed."""
        entries = {entry for entry in shown if self._matters(entry.line)}
        if entries == self._shown and not any(
            e.moves[-1].time == sample.time for e in shown if e.moves
        ):
            self._quiet_samples += 1
            self._stirred += self._activity.changed
        self._shown = entries
        if self._screens:
            self._screens[-1].samples += 1
        if not examined:
            return
        self._camera = self._find_camera()
        thumbnail = cv2.resize(sample.luma, self._activity.grid, interpolation=cv2.INTER_AREA)
        lines = [entry.line for entry in shown if entry in entries]
        text = self._activity.cells(entry.line.box.grown(4) for entry in shown)
        screen = _Screen(sample.number, sample.time, thumbnail, lines, entries, text, sample.time)
        if not self._screens or not self._merge(self._screens, -1, screen):
            if self._screens:
                self._screens[-1].end = sample.time
                self._screens[-1].samples -= 1
            self._screens.append(screen)

    def close(self, end: float) -> list[Slide]:
        self._screens[-1].end, self._camera = end, self._find_camera()
        kept: list[_Screen] = []
        for screen, following in zip(self._screens, [*self._screens[1:], None], strict=True):
            screen.lines = [line for line in screen.lines if self._matters(line)]
            if kept and kept[-1].end == screen.time and self._merge(kept, -1, screen):
                kept[-1].end = screen.end
            elif kept and following and _is_passing(kept[-1], screen, following):
                continue
            elif not any(self._merge(kept, n, screen) for n in _alike(kept, screen)):
                kept.append(screen)
        return [
            Slide(
                time=s.time,
                end=s.end,
                frame=s.frame,
                frame_time=s.frame_time,
                title=_title(s.lines),
            )
            for s in kept
        ]

    def _merge(self, screens: list[_Screen], number: int, new: _Screen) -> bool:
        """If one of the two shows all that the other does, put the fuller in the old place."""
        old = screens[number]
        grows, shrinks = self._is_within(old, new), self._is_within(new, old)
        if grows and (not shrinks or new.fullness > old.fullness):
            new_times = {"time": old.time, "end": old.end, "samples": old.samples}
            screens[number] = replace(new, **new_times)
        return grows or shrinks

    def _is_within(self, part: _Screen, whole: _Screen) -> bool:
        if not all(any(_shows(line, other) for other in whole.lines) for line in part.lines):
            return False
        edges = cv2.morphologyEx(part.thumbnail, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        lost = (edges > _EDGE) & (cv2.absdiff(part.thumbnail, whole.thumbnail) > _DIFFERENT)
        return bool((lost & ~(part.text | whole.text | self._camera)).sum() <= _POINTER_CELLS)

    def _find_camera(self) -> Cells:
        """The rectangles around what keeps changing by itself, unless that is most of the page."""
        camera = np.zeros_like(self._camera)
        for area in areas(self._stirred >= max(2, 0.3 * self._quiet_samples), 3):
            camera[area.slices] = 3 * area.area < camera.size
        return camera

    def _matters(self, line: Line) -> bool:
        """Not a scrap, a label on a camera, or a clock or a page number at the edge."""
        middle = (line.box.top + line.box.bottom) / 2 / self._page.height
        is_margin = len(line.text) <= 12 and not 0.04 < middle < 0.92
        is_scrap = line.confidence < _LEGIBLE or sum(map(str.isalnum, line.text)) < 2
        if is_margin or is_scrap:
            return False
        box = line.box.stretched(self._page, self._activity.grid).grown(1) & Box.of(self._camera)
        return not self._camera[box.slices].all()


def _shows(line: Line, other: Line) -> bool:
    if line is other:
        return True
    return overlaps(line.box, other.box) and (not contradicts(line, other) or extends(line, other))


def _alike(earlier: list[_Screen], screen: _Screen) -> list[int]:
    """The few that look most like it, since a long recording has too many to compare in full."""
    distances = [cv2.norm(other.thumbnail, screen.thumbnail, cv2.NORM_L1) for other in earlier]
    nearest: list[int] = np.argsort(distances)[:20].tolist()
    # A bare heading or a blank is within many slides, and is none of them.
    return [n for n in nearest if 3 * earlier[n].fullness[0] >= screen.fullness[0]]


def _is_passing(before: _Screen, screen: _Screen, after: _Screen) -> bool:
    """A fade, or a moment in a scroll."""
    shared = screen.entries & (before.entries | after.entries)
    return screen.samples == 1 and len(shared) > _PASSING * len(screen.entries)


def _title(lines: list[Line]) -> str:
    """The highest of the lines in the largest type."""
    tallest = max((line.box.size.height for line in lines), default=0)
    large = [line for line in lines if line.box.size.height >= 0.72 * tallest]
    first = min(large, key=lambda line: line.box.top, default=None)
    return first.marked[:_LONGEST_TITLE] if first else ""
