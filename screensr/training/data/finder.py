"""Finding the text in a sharp picture with an OCR engine, once for each distinct picture."""

import hashlib
import json
from contextlib import suppress
from functools import cache

import cv2
import numpy as np
import platformdirs

from screensr.core.errors import ScreensrError
from screensr.core.files import read_json, write_text
from screensr.core.frame import Box, Pixels
from screensr.ocr.engine import Ocr
from screensr.ocr.engines import open_engine
from screensr.synth.page import Line


@cache
def _open(engine: str) -> Ocr:
    return open_engine(engine, threads=1)


class Finder:
    """Only boxes are kept, never what the text says."""

    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._folder = platformdirs.user_cache_path("screensr") / "text-boxes" / engine

    def __call__(self, rgb: Pixels) -> list[Line]:
        page = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
        path = self._folder / f"{hashlib.sha256(page.data).hexdigest()[:32]}-{page.shape[1]}.json"
        try:
            boxes = [Box(*edges) for edges in read_json(path)]
        except ScreensrError, TypeError:
            boxes = _open(self._engine).detect(page)
            with suppress(ScreensrError):  # A cache that cannot be written only costs time.
                write_text(path, json.dumps(boxes))
        return [Line(box, "", "found") for box in boxes]
