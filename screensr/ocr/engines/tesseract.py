"""Tesseract, through its command line."""

import io
import os
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from PIL import Image

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Box, Pixels, Size
from screensr.ocr.engine import Reading, dark_on_light

_ZOOM = 2
_BORDER = 6
_LINES_PER_PROCESS = range(16, 300)
"""Starting Tesseract costs as much as a dozen lines; a long TIFF is slow to append to."""


class _Word(NamedTuple):
    page: int
    line: tuple[str, ...]
    box: Box
    confidence: float
    text: str


def _enlarged(pixels: Pixels) -> Image.Image:
    size = Size(*pixels.shape[::-1]).times(_ZOOM)
    return Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)


def _run(arguments: list[str], stdin: bytes = b"") -> str:
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}  # Its own threads slow it down.
    with as_user_error("tesseract", subprocess.CalledProcessError):
        done = subprocess.run(
            ["tesseract", *arguments], input=stdin, capture_output=True, env=env, check=True
        )
    return done.stdout.decode(errors="replace")


def installed_languages() -> list[str]:
    """Such as "eng" and "script/Latin". Empty without Tesseract."""
    return _run(["--list-langs"]).splitlines()[1:] if shutil.which("tesseract") else []


class Tesseract:
    def __init__(self, language: str | None, threads: int, device: Device = "cpu") -> None:
        self._language, self._threads = language or "eng", threads
        installed = installed_languages()
        if not installed:
            raise ScreensrError(
                "tesseract is not installed; on Debian or Ubuntu: apt install tesseract-ocr"
            )
        if not set(self._language.split("+")) <= set(installed):
            raise ScreensrError(f"language {self._language}: Tesseract has {', '.join(installed)}")

    def read(self, lines: Sequence[Pixels]) -> list[Reading]:
        share = -(-len(lines) // self._threads)
        step = min(max(share, _LINES_PER_PROCESS.start), _LINES_PER_PROCESS.stop)
        chunks = [lines[start : start + step] for start in range(0, len(lines), step)]
        with ThreadPoolExecutor(self._threads) as pool:
            return [reading for done in pool.map(self._read_chunk, chunks) for reading in done]

    def _read_chunk(self, lines: Sequence[Pixels]) -> list[Reading]:
        pages = [
            _enlarged(np.pad(line, _BORDER, constant_values=int(np.median(line))))
            for line in map(dark_on_light, lines)
        ]
        words: list[list[_Word]] = [[] for _ in lines]
        for word in self._words(pages, "--psm 7 -c tessedit_do_invert=0"):
            words[word.page].append(word)
        return [
            Reading(
                " ".join(w.text for w in line), sum(w.confidence for w in line) / max(len(line), 1)
            )
            for line in words
        ]

    def detect(self, page: Pixels) -> list[Box]:
        lines: dict[tuple[str, ...], list[Box]] = {}
        for word in self._words([_enlarged(page)], "--psm 11"):
            lines.setdefault(word.line, []).append(word.box)
        return [Box.enclosing(boxes).scaled(1 / _ZOOM) for boxes in lines.values()]

    def _words(self, pages: list[Image.Image], options: str) -> list[_Word]:
        tiff = io.BytesIO()
        pages[0].save(tiff, "TIFF", save_all=True, append_images=pages[1:])
        arguments = ["-", "-", "-l", self._language, "-c", "tessedit_create_tsv=1"]
        table = _run([*arguments, *options.split()], tiff.getvalue())
        words = []
        for row in table.split("\n")[1:]:
            cells = row.rstrip("\r").split("\t")
            if len(cells) == 12 and cells[11].strip():
                left, top, width, height = map(int, cells[6:10])
                box, confidence = Box.at(left, top, Size(width, height)), float(cells[10]) / 100
                words.append(
                    _Word(int(cells[1]) - 1, tuple(cells[2:5]), box, confidence, cells[11])
                )
        return words
