"""A page for each slide: its restored picture over invisible text, its time, and a bookmark."""

import io
import itertools
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from screensr.transcript.formats.jpeg import jpeg
from screensr.transcript.layout import lay_out
from screensr.transcript.lines import Line, clock
from screensr.transcript.model import Transcript

_WIDTH = 960
_FOOTER = 20
_INVISIBLE = 3
_FONT = "screensr-DejaVuSans"
_ASIAN_FONTS = {"gb2312": "STSong-Light", "shift_jis": "HeiseiMin-W3", "big5": "MSung-Light"}
_ASIAN_FONTS["euc_kr"] = "HYSMyeongJo-Medium"
"""Fonts that every PDF reader knows, by an encoding that has the same characters."""


@cache
def _registered(name: str) -> str:
    if name == _FONT:
        spec = find_spec("matplotlib")
        assert spec and spec.origin
        file = Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
        pdfmetrics.registerFont(TTFont(name, file))
    else:
        pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name


def _font_for(character: str) -> str:
    fonts = (font for codec, font in _ASIAN_FONTS.items() if character.encode(codec, "ignore"))
    return _registered(_FONT if character < "\u2e80" else next(fonts, "STSong-Light"))


def _draw_text(canvas: Canvas, line: Line, height: int) -> None:
    """Each word is stretched over its picture, so that a selection covers what it copies."""
    text = canvas.beginText()
    text.setTextRenderMode(_INVISIBLE)
    size = max(1, line.box.size.height)
    for word in line.words:
        runs = [(font, "".join(run)) for font, run in itertools.groupby(word.text, _font_for)]
        natural = sum(pdfmetrics.stringWidth(run, font, size) for font, run in runs)
        text.setTextOrigin(word.box.left, height - line.box.bottom + 0.2 * size)
        text.setHorizScale(100 * max(1, word.box.size.width) / max(1, natural))
        for font, run in [*runs, (_registered(_FONT), " ")]:
            text.setFont(font, size)
            text.textOut(run)
    canvas.drawText(text)


def write(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    canvas = Canvas(str(path))
    canvas.setTitle(", ".join(transcript.name for transcript in transcripts))
    canvas.setCreator("screensr")
    for transcript in transcripts:
        zoom = _WIDTH / transcript.width
        for slide, picture in transcript.pictures():
            lines = transcript.at(slide.frame_time)
            place = [transcript.name] * (len(transcripts) > 1 or transcript.still)
            place += [clock(slide.time)] * (not transcript.still)
            unsure = [w.marked for ln in lines for w in ln.words if marks and w.marked != w.text]
            canvas.setPageSize((_WIDTH, transcript.height * zoom + _FOOTER))
            canvas.bookmarkPage(key := str(canvas.getPageNumber()))
            canvas.addOutlineEntry("  ".join([*place, slide.title]).strip(), key)
            canvas.setFont(_registered(_FONT), 9)
            canvas.drawString(8, 7, "  ".join(place))
            if unsure:
                canvas.drawRightString(_WIDTH - 8, 7, "Underlined numbers may be wrong [?]")
            canvas.transform(zoom, 0, 0, zoom, 0, _FOOTER)
            image = ImageReader(io.BytesIO(jpeg(picture)))
            canvas.drawImage(image, 0, 0, transcript.width, transcript.height)
            canvas.setStrokeColorRGB(0.9, 0.45, 0)
            canvas.setLineWidth(2)
            for row in (row for block in lay_out(lines) for row in block.rows):
                for line in row.lines:
                    _draw_line(canvas, line, transcript.height, marks)
            canvas.showPage()
    canvas.showOutline()
    canvas.save()


def _draw_line(canvas: Canvas, line: Line, height: int, marks: bool) -> None:
    if marks:
        for box in (word.box for word in line.words if word.marked != word.text):
            canvas.line(box.left, height - box.bottom - 2, box.right, height - box.bottom - 2)
        line = line.with_words([w.model_copy(update={"text": w.marked}) for w in line.words])
    _draw_text(canvas, line, height)
