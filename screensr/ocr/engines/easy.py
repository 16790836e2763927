"""EasyOCR. It downloads its weights on first use, into the folder EASYOCR_MODULE_PATH."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, as_user_error, require
from screensr.core.frame import Box, Pixels
from screensr.core.machine import torch_device
from screensr.ocr.engine import Reading, dark_on_light


class EasyOcr:
    def __init__(self, language: str | None, threads: int, device: Device) -> None:
        require("easyocr", "easyocr")
        self._languages = (language or "en").split("+")
        self._gpu = (name := torch_device(device)) != "cpu" and name
        self._recogniser = self._open(detector=False)

    def _open(self, **parts: bool) -> Any:
        import easyocr

        with as_user_error("EasyOCR could not download its weights"):
            try:
                return easyocr.Reader(
                    self._languages, self._gpu, verbose=False, quantize=False, **parts
                )
            except ValueError:
                languages = "+".join(self._languages)
                raise ScreensrError(f"language {languages}: EasyOCR has no model for it") from None

    @cached_property
    def _detector(self) -> Any:
        return self._open(recognizer=False)

    def read(self, lines: Sequence[Pixels]) -> list[Reading]:
        """Stacked into one picture, which is the form in which EasyOCR takes a batch."""
        if not lines:
            return []
        tops = np.cumsum([0, *map(len, lines)]).tolist()
        sheet = np.zeros((tops[-1], max(line.shape[1] for line in lines)), np.uint8)
        boxes = []
        for top, line in zip(tops, lines, strict=False):
            sheet[top : top + len(line), : line.shape[1]] = dark_on_light(line)
            boxes.append([0, line.shape[1], top, top + len(line)])
        with warnings.catch_warnings(action="ignore"):
            results = self._recogniser.recognize(sheet, boxes, [], batch_size=16, reformat=False)
        found = {corners[0][1]: Reading(text, float(sure)) for corners, text, sure in results}
        return [found.get(top, Reading("", 0.0)) for top in tops[:-1]]

    def detect(self, page: Pixels) -> list[Box]:
        [level], _ = self._detector.detect(page, min_size=6, slope_ths=1)
        whole = Box.of(page)
        return [
            Box(*map(int, (left, top, right, bottom))) & whole for left, right, top, bottom in level
        ]
