"""Telling slides apart. A slide goes on for as long as nothing on it is taken away."""

import re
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
_LEGIBLE, _RELIABLE = 0.3, 0.7
"""Confidences: below the first a line is ignored, and below the second it may be a misreading."""
_MISREAD = 0.1
"""The share of a slide's text that may be."""
_PASSING = 0.8
"""A screen that lasts for one sample is left out if its neighbours show this much of its text."""
_COMPARED = 20
_LONGEST_TITLE = 80


@dataclass
class _Screen:
    frame: int
    frame_time: float
    thumbnail: Pixels
    boxes: dict[Entry, Box]
    """Its lines, and where they are."""
    time: float
    end: float = 0
    samples: int = 1

    @property
    def characters(self) -> int:
        return sum(len(entry.line.text) for entry in self.boxes)

    @property
    def title(self) -> str:
        """The highest of the lines in the largest type."""
        tallest = max((box.size.height for box in self.boxes.values()), default=0)
        large = [entry for entry, box in self.boxes.items() if box.size.height >= 0.72 * tallest]
        first = min(large, key=lambda entry: self.boxes[entry].top, default=None)
        return first.line.marked[:_LONGEST_TITLE] if first else ""


class SlideFinder:
    def __init__(self, activity: Activity, page: Size) -> None:
        self._activity, self._page = activity, page
        self._screens: list[_Screen] = []
        self._stirred = np.zeros(activity.changed.shape, int)
        """How often each cell has changed while the text stayed as it was."""
        self._quiet_samples = 0
        self._camera: Cells = np.zeros_like(activity.changed)
        self._boxes: dict[Entry, Box] = {}

    def update(self, sample: Sample, shown: list[Entry], examined: bool) -> None:
        """For every sample. Unless it was `examined`, nothing of note has changed."""
        before, screens = self._boxes, self._screens
        if examined:
            self._boxes = self._that_matter({entry: entry.line.box for entry in shown})
        if self._boxes == before:
            self._quiet_samples += 1
            self._stirred += self._activity.changed
        if examined:
            self._camera = self._find_camera()
            small = cv2.resize(sample.luma, self._activity.grid, interpolation=cv2.INTER_AREA)
            thumbnail = np.asarray(small, np.uint8)
            screen = _Screen(sample.number, sample.time, thumbnail, self._boxes, sample.time)
            if not screens or not self._merge(screens, -1, screen):
                self._append(screen)
                return
        screens[-1].samples += 1

    def close(self, end: float) -> list[Slide]:
        """Compares them all again, now that the camera's place is best known."""
        self._screens[-1].end, self._camera = end, self._find_camera()
        kept: list[_Screen] = []
        for screen in self._screens:
            screen.boxes = self._that_matter(screen.boxes)
            if kept and kept[-1].end == screen.time and self._merge(kept, -1, screen):
                kept[-1].end = screen.end
                kept[-1].samples += screen.samples
            elif not any(self._merge(kept, number, screen) for number in _alike(kept, screen)):
                kept.append(screen)
        return [
            Slide(time=s.time, end=s.end, frame=s.frame, frame_time=s.frame_time, title=s.title)
            for s in kept
        ]

    def _append(self, screen: _Screen) -> None:
        screens = self._screens
        if screens:
            screens[-1].end = screen.time
        if len(screens) > 1 and _is_passing(screens[-2], screens[-1], screen):
            screens.pop()
            screens[-1].end = screen.time
        screens.append(screen)

    def _merge(self, screens: list[_Screen], number: int, new: _Screen) -> bool:
        """If one of the two shows all that the other does, put the fuller in the old place."""
        old = screens[number]
        grows, shrinks = self._is_within(old, new), self._is_within(new, old)
        # Of two equal ones, the second sample has had time to sharpen.
        if grows and (not shrinks or new.characters > old.characters or old.samples == 1):
            screens[number] = replace(new, time=old.time, end=old.end, samples=old.samples)
        return grows or shrinks

    def _is_within(self, part: _Screen, whole: _Screen) -> bool:
        allowance = _MISREAD * part.characters
        for entry, box in part.boxes.items():
            there = (other for other, place in whole.boxes.items() if overlaps(box, place))
            if not any(other is entry or _shows(entry.line, other.line) for other in there):
                allowance -= len(entry.line.text)
                if allowance < 0 or entry.line.confidence > _RELIABLE:
                    return False
        edges = cv2.morphologyEx(part.thumbnail, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        lost = (edges > _EDGE) & (cv2.absdiff(part.thumbnail, whole.thumbnail) > _DIFFERENT)
        text = self._activity.cells(b.grown(4) for s in (part, whole) for b in s.boxes.values())
        return bool((lost & ~text & ~self._camera).sum() <= _POINTER_CELLS)

    def _find_camera(self) -> Cells:
        """The rectangles around what keeps changing by itself, unless that is most of the page."""
        camera = np.zeros_like(self._camera)
        for area in areas(self._stirred >= max(2, 0.3 * self._quiet_samples), 3):
            camera[area.slices] = 3 * area.area < camera.size
        return camera

    def _that_matter(self, boxes: dict[Entry, Box]) -> dict[Entry, Box]:
        """Without scraps, labels on a camera, and a clock or a page number at the edge."""

        def matters(line: Line, box: Box) -> bool:
            middle = (box.top + box.bottom) / 2 / self._page.height
            is_margin = len(line.text) <= 12 and not 0.04 < middle < 0.92
            is_scrap = line.confidence < _LEGIBLE or sum(map(str.isalnum, line.text)) < 2
            cells = box.stretched(self._page, self._activity.grid).grown(1) & Box.of(self._camera)
            return not (is_margin or is_scrap or self._camera[cells.slices].all())

        return {entry: box for entry, box in boxes.items() if matters(entry.line, box)}


def _shows(line: Line, other: Line) -> bool:
    """Other digits in the same places make another slide, even if they are not sure."""
    same_shape = re.sub(r"\d", "0", line.text) == re.sub(r"\d", "0", other.text)
    return not contradicts(line, other, same_shape) or extends(line, other)


def _alike(earlier: list[_Screen], screen: _Screen) -> list[int]:
    """The few that look most like it, since a long recording has too many to compare in full."""
    distances = [cv2.norm(other.thumbnail, screen.thumbnail, cv2.NORM_L1) for other in earlier]
    nearest: list[int] = np.argsort(distances)[:_COMPARED].tolist()
    # A bare heading is within many slides, and is none of them.
    return [n for n in nearest if 3 * earlier[n].characters >= screen.characters]


def _is_passing(before: _Screen, screen: _Screen, after: _Screen) -> bool:
    """A fade, or a moment in a scroll."""
    shared = [entry for entry in screen.boxes if entry in before.boxes or entry in after.boxes]
    own = [e for e in screen.boxes if e not in shared and e.line.confidence > _RELIABLE]
    return screen.samples == 1 and len(shared) > _PASSING * len(screen.boxes) and not own
