"""The help that OCR and the pixels can give with regions."""

import itertools
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from screensr.annotations.file import Region
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame
from screensr.correction.screen import ScreenReader, overlaps, read_boxes
from screensr.ocr.cer import count_errors
from screensr.ocr.engine import Ocr, count_lines, cut_out, line_cuts, read_regions
from screensr.ocr.engines import open_engine
from screensr.video.convert import crop, to_rgb
from screensr.video.images import picture_url

_SURE = 0.75
_SAME_PIXELS = 20


class OcrAssistant:
    def __init__(self, engine: str, language: str | None) -> None:
        self._engine, self._language = engine, language
        self._lock = threading.Lock()

    @cached_property
    def ocr(self) -> Ocr:
        return open_engine(self._engine, self._language)

    @cached_property
    def _engines(self) -> dict[str, Ocr]:
        """With a second opinion, if there is one. Language codes differ between engines."""
        engines = {self._engine: self.ocr}
        other = "tesseract" if self._engine == "rapidocr" else "rapidocr"
        if self._language is None or other == "rapidocr":
            with suppress(ScreensrError):
                engines[other] = open_engine(other)
        return engines

    def propose(self, frame: Frame, taken: Sequence[Box]) -> list[dict[str, Any]]:
        """The lines that OCR is fairly sure of, and that have no region yet."""
        with self._lock:
            lines = ScreenReader(self.ocr).update(frame.y)
        return [
            {"box": list(line.box), "text": line.text, "origin": "ocr"}
            for line in lines
            if line.confidence >= _SURE
            and sum(map(str.isalnum, line.text)) > 1  # Icons are read as single characters.
            and not any(overlaps(line.box, box) for box in taken)
        ]

    def read(self, frame: Frame, boxes: list[Box]) -> list[str]:
        with self._lock:
            return [line.text for line in read_boxes(self.ocr, frame.y, boxes)]

    def check(self, frame: Frame, regions: Sequence[Region]) -> list[dict[str, Any]]:
        """For each region: its crop, and what each engine reads as `cer` would have it read."""
        crops = [cut_out(frame.y, region.rectangle) for region in regions]
        counts = [count_lines(region.text) for region in regions]
        with self._lock:
            read = {name: read_regions(ocr, crops, counts) for name, ocr in self._engines.items()}
        checks = []
        for number, region in enumerate(regions):
            texts = {name: readings[number].text for name, readings in read.items()}
            first, *others = texts.values()
            picture = to_rgb(crop(frame, region.rectangle.grown(3) & frame.box))
            checks.append(
                {
                    "crop": picture_url(picture),
                    "readings": texts,
                    "disagree": any(count_errors(first, other).edits for other in others),
                    "unreadable": not first or count_errors(region.text, first).edits > 0,
                }
            )
        return checks


def unchanged(before: Frame, after: Frame, boxes: Sequence[Box]) -> list[bool]:
    """Up to a codec's noise, which is well below what another character would change."""

    def same(box: Box) -> bool:
        old, new = cut_out(before.y, box), cut_out(after.y, box)
        return cv2.norm(old, new, cv2.NORM_INF) <= min(_SAME_PIXELS, np.ptp(old) / 4)

    return list(map(same, boxes))


def split(frame: Frame, region: Region) -> list[tuple[Box, str]]:
    """Into its lines, or a single line at its widest gap. Empty if there is nowhere to cut."""
    box, lines = region.rectangle, [line for line in region.text.splitlines() if line.strip()]
    pixels = frame.y[box.slices]
    if len(lines) > 1:
        edges = [box.top, *(box.top + cut for cut in line_cuts(pixels, len(lines))), box.bottom]
        parts = [box._replace(top=top, bottom=bottom) for top, bottom in itertools.pairwise(edges)]
        return list(zip(parts, lines, strict=True)) if all(part.area for part in parts) else []
    contrast = np.ptp(pixels, axis=0)
    inked = np.flatnonzero(contrast > contrast.min() + np.ptp(contrast) / 4)
    if len(inked) < 2 or len(region.text) < 2:
        return []
    widest = int(np.diff(inked).argmax())
    end, start = int(inked[widest]) + 1, int(inked[widest + 1])
    share = (end - inked[0]) / (np.ptp(inked) + 1 - (start - end))
    spaces = [n for n, c in enumerate(region.text) if c == " "] or range(1, len(region.text))
    at = min(spaces, key=lambda n: abs(n - share * len(region.text)))
    middle = (end + start) // 2
    return [
        (box._replace(right=box.left + min(end + 2, middle)), region.text[:at].strip()),
        (box._replace(left=box.left + max(start - 2, middle)), region.text[at:].strip()),
    ]
