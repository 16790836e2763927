"""Pictures that are packed with short lines of known text, in many faces."""

import itertools
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image

from screensr.core.frame import Box, Pixels, Size
from screensr.synth.fonts import Kind, font_book, font_files, has_glyphs
from screensr.synth.glyphs import Pen
from screensr.synth.languages import SCRIPTS, TranslatedWords
from screensr.synth.page import Line, Page, Style, tint
from screensr.training.data import corpus

PATCH = Size(288, 48)
"""What training sees of one line."""
COLUMN = Size(PATCH.width, 768)
COLUMNS = 4
BORDER = 8
"""Of a column, on either side, where no line lies."""
LONGEST = 64
"""The most characters in a line."""

_ZOOMS = (0.85, 1, 1, 1, 1, 1, 1, 1.15, 1.25, 1.5, 1.75)
_CONTENTS = {"prose": 14, "labels": 14, "code": 32, "table": 18, "accented": 17, "foreign": 5}
_FOREIGN = ("cyrillic", "cyrillic", "greek", "chinese", "japanese", "korean")
_NOT_TEXT = re.compile("symbol|ding|d050|marlett|math|hairline|thin|black|small_|z003|emoji")
_ICONS = "■□▲▶▸▼▾◆●○★☐☑☰⚙✓✔✕✎⌂↑↓↻⇧☺♦⚠✉☁⚑⊕⋮"


def rendered_sheet(random: Random) -> tuple[Pixels, list[Line]]:
    """RGB, and its lines. A line with no text is an icon, which should be read as nothing."""
    sheet = Page(Size(COLUMNS * COLUMN.width, COLUMN.height), (0, 0, 0))
    for number in range(COLUMNS):
        sheet.paste(_Column(random).filled(), number * COLUMN.width, 0)
    return np.asarray(sheet.image), sheet.lines


@cache
def _latin_faces() -> list[Path]:
    paths = [path for name, path in font_files(True).items() if not _NOT_TEXT.search(name)]
    return [path for path in paths if has_glyphs(path, "aZ7{") and _is_outline(path)]


def _is_outline(font: Path) -> bool:
    face = FT2Font(str(font))
    return face.scalable and not face.num_fixed_sizes


@cache
def _can_draw(font: Path, character: str) -> bool:
    return has_glyphs(font, character)


class _Column:
    """One style and one pen, since drawing a pen's glyphs costs more than writing with them."""

    def __init__(self, random: Random) -> None:
        self._random = random
        [self._content] = random.choices(list(_CONTENTS), list(_CONTENTS.values()))
        name = random.choice(_FOREIGN) if self._content == "foreign" else self._content
        script = SCRIPTS.get(name)
        fonts = font_book(True, script.probe if script else "")
        if not all(fonts.values()):
            script, fonts = None, font_book(True)
        self._words = TranslatedWords(random, 0.03, script, real=True)
        style = Style.random(random, fonts, random.choice(_ZOOMS), legible=False)
        if random.random() < 0.08:  # Title bars, buttons and selections.
            style = replace(style, paper=tint(random, 0.4, 0.7), inks=[(255, 255, 255)] * 6)
        kinds: list[Kind] = ["sans", "serif", "mono"]
        pen = style.pens[random.choices(kinds, [8, 1, 26 if self._content == "code" else 1])[0]]
        if random.random() < 0.1:
            pen = style.bold
        elif not script and random.random() < 0.25:
            pen = replace(pen, font=random.choice(_latin_faces()))
        self._style, self._pen = style, pen
        self._page = Page(COLUMN, style.paper)

    def filled(self) -> Page:
        random, pen = self._random, self._pen
        pitch = round(pen.size * random.choice([random.uniform(1.15, 1.5), random.uniform(1.3, 2)]))
        has_rules = random.random() < (0.7 if self._content == "table" else 0.1)
        rule = self._style.shade(random.choice([0.12, 0.2, random.uniform(0.1, 1)]))
        for y in range(BORDER, COLUMN.height - BORDER - pen.height, pitch):
            top = y + (pen.height - pitch) // 2 + 1
            if pitch > 1.35 * pen.size and random.random() < 0.1:
                band = [random.choice([0, random.randrange(200)]), top, COLUMN.width, top + pitch]
                self._page.draw.rectangle(band, self._style.shade(random.uniform(0.05, 0.3)))
            if has_rules and pitch > 1.3 * pen.size:
                self._page.draw.line([0, top, COLUMN.width, top], rule)
            if self._content != "table":
                self._write_line(y)
                continue
            for x in self._write_cells(y):
                if has_rules:
                    self._page.draw.line([x, top, x, top + pitch], rule)
        return self._page

    def _text(self) -> str:
        random, words = self._random, self._words
        match self._content:
            case "prose":
                makers = [lambda: corpus.prose(random)] * 3 + [words.sentence]
            case "code":
                makers = [lambda: corpus.code(random)] * 8 + [words.path]
                makers += [lambda: "".join(text for text, _ in words.terminal())] * 2
                makers += [lambda: "".join(text for text, _ in words.code())]
            case "labels":
                makers = [lambda: corpus.rare_words(random)] * 4 + [words.label] * 3
                makers += [lambda: f"{words.label()}{random.choice(['...', ':', ' >'])}"]
                makers += [lambda: f"{words.label()} {corpus.number(random)}", words.path]
            case "accented":
                makers = [words.sentence, lambda: corpus.accented(random, words.sentence())]
            case _:
                return " ".join(
                    random.choice([words.sentence] * 5 + [words.number])() for _ in "12"
                )
        return corpus.noise(random) if random.random() < 0.05 else random.choice(makers)()

    def _fitted(self, text: str, room: int) -> str:
        pen = self._pen
        text = "".join(c for c in text[:LONGEST] if c.isprintable() and _can_draw(pen.font, c))
        text = " ".join(text.split())
        shown = text[: int(np.searchsorted(pen.starts(text + " ")[1:], room, "right"))]
        whole_words = shown.rpartition(" ")[0]
        return whole_words if shown != text and 2 * len(whole_words) > len(shown) else shown.strip()

    def _write_line(self, y: int) -> None:
        random, page, style, pen = self._random, self._page, self._style, self._pen
        x = BORDER + 2 + random.randrange(10)
        icon = self._draw_icon(x, y) if random.random() < 0.12 else None
        if icon:
            x = icon.right + random.randint(3, 9)
        text = self._fitted(self._text(), COLUMN.width - BORDER - 4 - x)
        if random.random() < 0.08:
            text = text[: random.randint(1, 5)].strip()
        ink = random.choice([style.inks[0]] * 6 + [style.shade(0.55), style.inks[1]])
        pieces = [(text, ink)]
        if self._content == "code" and random.random() < 0.7:
            tokens = re.findall(r"\w+\W*|\W+", text)
            pieces = [(token, random.choice([ink, ink, *style.inks])) for token in tokens]
        count = len(page.lines)
        end = page.write(x, y, pieces, pen, self._content)
        if len(page.lines) == count:
            return
        if random.random() < 0.04 and "_" not in text:
            page.draw.line([x, y + pen.ascent + 1, end, y + pen.ascent + 1], ink)
        if icon and random.random() < 0.6:
            page.lines[-1] = _joined([Line(icon, "", "icon"), page.lines[-1]])
        elif icon:
            page.lines.append(Line(icon, "", "icon"))
        elif random.random() < 0.12 and " " in text:
            page.lines[-1] = _without_first_word(page.lines[-1])

    def _draw_icon(self, x: int, y: int) -> Box:
        random, page, pen = self._random, self._page, self._pen
        if random.random() < 0.5:
            symbols = Pen(font_files(installed=False)["dejavusans"], pen.size, "hinted")
            page.write(
                x, y, [(random.choice(_ICONS), random.choice(self._style.inks))], symbols, ""
            )
            return page.lines.pop().box
        grain = Size(random.randint(2, 8), random.randint(2, 8))
        blob = Image.frombytes("RGB", grain, random.randbytes(3 * grain.width * grain.height))
        box = Box.at(x, y + pen.size // 5, Size(pen.size * random.choice([1, 1, 3]), pen.size))
        page.image.paste(blob.resize(box.size, random.choice(list(Image.Resampling))), box[:2])
        return box

    def _write_cells(self, y: int) -> list[int]:
        """A row of a table. Returns where the rules between its cells belong."""
        random, page, pen = self._random, self._page, self._pen
        rules, count = [BORDER - 4 + random.randrange(8)], len(page.lines)
        ink = random.choice([self._style.inks[0]] * 9 + [self._style.inks[1]])
        while True:
            text = corpus.number(random) if random.random() < 0.9 else corpus.rare_words(random)[:9]
            text = self._fitted(text, COLUMN.width)
            before, after = (random.choice([3, 4, 6, random.randint(4, 20)]) for _ in "12")
            x = max(rules[-1] + before, BORDER + 2)
            if x + pen.width(text) > COLUMN.width - BORDER - 4:
                break
            rules.append(page.write(x, y, [(text, ink)], pen, "table") + after)
        if cells := page.lines[count:]:
            page.lines[count:] = [_joined(cells)] if random.random() < 0.5 else cells[::2]
        return rules


def _joined(parts: list[Line]) -> Line:
    """As one line, with a space in each gap."""
    box = Box.enclosing(part.box for part in parts)
    edges = ([part.box.left - box.left + edge for edge in part.edges] for part in parts)
    text = " ".join(part.text for part in parts if part.text)
    return Line(box, text, parts[-1].kind, tuple(itertools.chain(*edges)))


def _without_first_word(line: Line) -> Line:
    """As a detector may cut it, with that word just outside the box."""
    start = line.text.index(" ") + 1
    left = line.edges[start] - 1
    edges = tuple(edge - left for edge in line.edges[start:])
    return Line(line.box._replace(left=line.box.left + left), line.text[start:], line.kind, edges)
