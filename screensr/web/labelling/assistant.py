"""The help that OCR and the pixels can give with regions."""

import itertools
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import cv2
import numpy as np
from pydantic import BaseModel

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame
from screensr.ocr.engine import Ocr, count_lines, cut_out, line_cuts, read_regions
from screensr.ocr.engines import open_engine
from screensr.ocr.lines import overlaps, read_boxes, read_page
from screensr.video.convert import crop, to_rgb
from screensr.video.images import picture_url
from screensr.web.labelling.edits import RegionValue

_LEAST_CONFIDENCE = 0.75
_CODEC_NOISE = 20


class Check(BaseModel):
    crop: str
    """The region's pixels, as a data URL."""
    readings: dict[str, str]
    """What each engine reads there, as `cer` would have it read."""


class OcrAssistant:
    """Safe to use from several threads. It opens its engines when they are first needed."""

    def __init__(self, engine: str, language: str | None) -> None:
        self._engine, self._language = engine, language
        self._ocr: Ocr | None = None
        self._lock = threading.Lock()

    def open(self) -> Ocr:
        self._ocr = self._ocr or open_engine(self._engine, self._language)
        return self._ocr

    @cached_property
    def _engines(self) -> dict[str, Ocr]:
        """With a second opinion, if there is one. Language codes differ between engines."""
        engines = {self._engine: self.open()}
        other = "tesseract" if self._engine == "rapidocr" else "rapidocr"
        if self._language is None or other == "rapidocr":
            with suppress(ScreensrError):
                engines[other] = open_engine(other)
        return engines

    def propose(self, frame: Frame, taken: Sequence[Box]) -> list[RegionValue]:
        """The lines that OCR is fairly sure of, and that have no region yet."""
        with self._lock:
            lines = read_page(self.open(), frame.y)
        return [
            RegionValue(box=line.box, text=line.text, origin="ocr")
            for line in lines
            if line.confidence >= _LEAST_CONFIDENCE
            and sum(map(str.isalnum, line.text)) > 1  # Icons are read as single characters.
            and not any(overlaps(line.box, box) for box in taken)
        ]

    def read(self, frame: Frame, boxes: list[Box]) -> list[str]:
        with self._lock:
            return [line.text for line in read_boxes(self.open(), frame.y, boxes)]

    def check(self, frame: Frame, boxes: Sequence[Box], texts: Sequence[str]) -> list[Check]:
        crops, counts = [cut_out(frame.y, box) for box in boxes], list(map(count_lines, texts))
        with self._lock:
            read = {name: read_regions(ocr, crops, counts) for name, ocr in self._engines.items()}
        return [
            Check(
                crop=picture_url(to_rgb(crop(frame, box.grown(3) & frame.box))),
                readings={name: readings[number].text for name, readings in read.items()},
            )
            for number, box in enumerate(boxes)
        ]


def unchanged_boxes(before: Frame, after: Frame, boxes: Sequence[Box]) -> list[bool]:
    """Up to a codec's noise, which is well below what another character would change."""

    def same(box: Box) -> bool:
        old, new = cut_out(before.y, box), cut_out(after.y, box)
        return cv2.norm(old, new, cv2.NORM_INF) <= min(_CODEC_NOISE, np.ptp(old) / 4)

    return list(map(same, boxes))


def split_region(frame: Frame, box: Box, text: str) -> list[tuple[Box, str]]:
    """Into its lines, or a single line at its widest gap. Empty if there is nowhere to cut."""
    lines = [line for line in text.splitlines() if line.strip()]
    pixels = frame.y[box.slices]
    if len(lines) > 1:
        edges = [box.top, *(box.top + cut for cut in line_cuts(pixels, len(lines))), box.bottom]
        parts = [box._replace(top=top, bottom=bottom) for top, bottom in itertools.pairwise(edges)]
        return list(zip(parts, lines, strict=True)) if all(part.area for part in parts) else []
    contrast = np.ptp(pixels, axis=0)
    inked = np.flatnonzero(contrast > contrast.min() + np.ptp(contrast) / 4)
    if len(inked) < 2 or len(text) < 2:
        return []
    widest = int(np.diff(inked).argmax())
    end, start = int(inked[widest]) + 1, int(inked[widest + 1])
    share = (end - inked[0]) / (np.ptp(inked) + 1 - (start - end))
    spaces = [n for n, c in enumerate(text) if c == " "] or range(1, len(text))
    at = min(spaces, key=lambda n: abs(n - share * len(text)))
    middle = (end + start) // 2
    return [
        (box._replace(right=box.left + min(end + 2, middle)), text[:at].strip()),
        (box._replace(left=box.left + max(start - 2, middle)), text[at:].strip()),
    ]
