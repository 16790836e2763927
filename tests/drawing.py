"""Small screens of known text, for the tests of OCR and of transcripts."""

from pathlib import Path

import numpy as np
from helpers import ffmpeg

from screensr.core.frame import Size
from screensr.synth.fonts import font_book
from screensr.synth.glyphs import Pen
from screensr.synth.page import Page

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def pen(size=20, kind="sans"):
    return Pen(font_book(False)[kind][0].regular, size, "light")


def write(page, x, y, text, size=20, kind="sans", ink=BLACK):
    page.write(x, y, [(text, ink)], pen(size, kind), "")


def written(texts, size=(360, 200), top=10, pitch=30, ink=BLACK):
    page = Page(Size(*size), WHITE)
    for number, text in enumerate(texts):
        write(page, 20, top + pitch * number, text, ink=ink)
    return page


def grey(page):
    return np.array(page.image.convert("L"))


def recorded(pages, name="in.mp4", options="-qp 12"):
    """A video that shows each page for a second."""
    for number, page in enumerate(pages):
        page.image.save(f"page{number}.png")
    frames = f"-frames:v {len(pages)} {options}"
    ffmpeg(f"-framerate 1 -i page%d.png -pix_fmt yuv420p -preset ultrafast {frames}", name)
    return Path(name)
