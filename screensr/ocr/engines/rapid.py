"""The PP-OCR networks in RapidOCR's wheel.

They are run directly, since RapidOCR's pipeline drops doubtful lines, shrinks large pictures and
may turn a line upside down, all of which would distort an error rate.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Pixels, Size
from screensr.core.ort import Session, open_session
from screensr.ocr.engine import Reading

_HEIGHT = 48
_WIDEST = 12_000
_BATCH_COLUMNS = 640
_DETECTION_STEP = 32
_DETECTION_PIXELS = 1920 * 576
_DETECTION_OVERLAP = 64
_INK, _LEAST_MEAN, _UNCLIP = 0.2, 0.35, 1.3


def _model(name: str) -> Path:
    spec = find_spec("rapidocr")
    assert spec and spec.origin
    return Path(spec.origin).parent / "models" / f"PP-OCRv6_{name}_small.onnx"


def _tensor(pictures: Sequence[Pixels]) -> np.ndarray:
    return (np.stack(pictures)[:, None].astype(np.float32) / 127.5 - 1).repeat(3, 1)


class RapidOcr:
    def __init__(self, language: str | None, threads: int, device: Device = "cpu") -> None:
        if language is not None:
            _check_language(language)
        self._threads = threads

    @cached_property
    def _recogniser(self) -> Session:
        return open_session(_model("rec"))

    @cached_property
    def _alphabet(self) -> list[str]:
        characters = self._recogniser.get_modelmeta().custom_metadata_map["character"]
        return ["", *characters.splitlines(), " "]

    @cached_property
    def _detector(self) -> Session:
        return open_session(_model("det"), self._threads)

    def read(self, lines: Sequence[Pixels]) -> list[Reading]:
        return self._recognise(lines, self._decode)

    def probs_of(self, characters: str, lines: Sequence[Pixels]) -> list[np.ndarray]:
        """For each line, CTC's (steps, characters) probabilities of just these characters."""
        codes = [self._alphabet.index(character) for character in characters] if lines else []
        return self._recognise(lines, lambda probs: probs[:, codes])

    def _recognise[T](self, lines: Sequence[Pixels], decode: Callable[[np.ndarray], T]) -> list[T]:
        """Only lines of equal width share a batch, so a reading never depends on the others."""
        by_width: dict[int, list[int]] = {}
        for number, line in enumerate(lines):
            width = round(line.shape[1] * _HEIGHT / line.shape[0] / 8) * 8
            by_width.setdefault(min(max(width, 16), _WIDEST), []).append(number)
        batches = [
            (width, numbers[start : start + step])
            for width, numbers in sorted(by_width.items(), reverse=True)
            for step in [max(1, _BATCH_COLUMNS // width)]
            for start in range(0, len(numbers), step)
        ]

        if not batches:  # The network is slow to load, and often not needed.
            return []
        recogniser = self._recogniser

        def run(batch: tuple[int, list[int]]) -> dict[int, T]:
            width, numbers = batch
            scaled = [np.asarray(cv2.resize(lines[n], (width, _HEIGHT)), np.uint8) for n in numbers]
            [probs] = recogniser.run(None, {"x": _tensor(scaled)})
            return dict(zip(numbers, map(decode, probs), strict=True))

        with ThreadPoolExecutor(self._threads) as pool:
            readings = {
                n: reading for done in pool.map(run, batches) for n, reading in done.items()
            }
        return [readings[number] for number in range(len(lines))]

    def _decode(self, probs: np.ndarray) -> Reading:
        best = probs.argmax(1)
        kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[index] for index in best[kept]).strip()
        return Reading(text, float(probs[kept, best[kept]].mean()) if text else 0.0)

    def detect(self, page: Pixels) -> list[Box]:
        whole = Box.of(page)
        probs = np.zeros(page.shape, np.float32)
        rows = max(4 * _DETECTION_OVERLAP, _DETECTION_PIXELS // whole.right)
        for top in range(0, whole.bottom, rows):  # In bands, to bound the memory.
            band = whole._replace(top=top, bottom=top + rows) & whole
            seen = band.grown(_DETECTION_OVERLAP // 2) & whole
            padded = seen.size.rounded_up(_DETECTION_STEP)
            spare = ((0, padded.height - seen.size.height), (0, padded.width - seen.size.width))
            [found] = self._detector.run(
                None, {"x": _tensor([np.pad(page[seen.slices], spare, "edge")])}
            )
            probs[band.slices] = found[0, 0][band.moved(0, -seen.top).slices]
        _, _, blobs, _ = cv2.connectedComponentsWithStats((probs > _INK).astype(np.uint8))
        boxes = []
        for left, top, width, height, _ in blobs[1:].tolist():
            core = Box.at(left, top, Size(width, height))
            if min(width, height) >= 3 and probs[core.slices].mean() > _LEAST_MEAN:
                # The network marks a shrunken core of each line.
                boxes.append(
                    core.grown(round(_UNCLIP * core.area / (2 * (width + height)))) & whole
                )
        return boxes


def _check_language(language: str) -> None:
    from rapidocr.utils.model_resolver import list_supported_langs
    from rapidocr.utils.typings import ModelType, OCRVersion, TaskType

    known = list_supported_langs(TaskType.REC, OCRVersion.PPOCRV6, ModelType.SMALL)
    if language not in known:
        raise ScreensrError(
            f"language {language}: RapidOCR's model reads {', '.join(known)}; "
            "for others choose --engine tesseract or easyocr"
        )
