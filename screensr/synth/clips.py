"""Rendered desktops as files, with their exact annotations."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from screensr.annotations.file import Clip, Region
from screensr.core.frame import Frame, Pixels
from screensr.synth.desktop import Desktop
from screensr.synth.page import Line
from screensr.video.convert import from_rgb, resize
from screensr.video.encoding import output_encoding
from screensr.video.images import Screenshot, write_image
from screensr.video.writer import Track, write_video

RATE = 30


def clip_name(number: int, desktop_size: object, frames: int) -> str:
    return f"{number:04}_{desktop_size}" + (".png" if frames == 1 else f"_{RATE}fps.mp4")


def render_clip(
    desktop: Desktop, path: Path, frames: int, on_frame: Callable[[], None] = lambda: None
) -> Clip:
    """A PNG for one frame, or else a lossless video annotated in its middle and at its end."""
    regions: list[Region] = []

    def annotate(number: int, lines: list[Line]) -> None:
        regions.extend(
            Region.model_validate(
                {"frame": number, "box": box, "text": text, "kind": kind, "origin": "render"}
            )
            for box, text, kind, _ in lines
        )

    def play() -> Iterator[Frame]:
        last: tuple[Pixels, Frame] | None = None
        for number, _ in enumerate(itertools.islice(desktop.play(), frames)):
            pixels, lines = desktop.render()
            if number in ((frames - 1) // 2, frames - 1):
                annotate(number, lines)
            if last is None or not np.array_equal(pixels, last[0]):
                last = pixels, resize(from_rgb(pixels), desktop.size, "bicubic")
            yield replace(last[1], time=Fraction(number, RATE))
            on_frame()

    if frames == 1:
        pixels, lines = desktop.render()
        annotate(0, lines)
        write_image(path, Screenshot(pixels))
        on_frame()
    else:
        write_video(
            path, play(), output_encoding(lossless=True), Track(Fraction(1, RATE), Fraction(RATE))
        )
    return Clip(
        video=path.name, width=desktop.size.width, height=desktop.size.height, regions=regions
    )
