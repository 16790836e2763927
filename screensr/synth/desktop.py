"""Windows on a desktop, and a person who scrolls, types in, drags and switches them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from screensr.core.frame import Box, Pixels, Size
from screensr.synth.apps import APPS, DEFAULT_APPS, picture
from screensr.synth.fonts import font_book
from screensr.synth.languages import Script, TranslatedWords
from screensr.synth.page import Line, Page, Rgb, Style
from screensr.synth.words import Words

FULL_HD = Size(1920, 1080)
_ZOOMS = {1.0: 10, 1.25: 4, 1.5: 3, 2.0: 1.5, 3.0: 0.5}
_POINTER = ((0, 0), (0, 16), (4, 13), (7, 19), (9, 18), (7, 12), (12, 12))


@dataclass
class Window:
    bar: Page
    content: Page
    paper: Rgb
    box: Box
    scroll: int = 0
    untyped: Box | None = None
    """The part of the content that has not been typed yet."""

    @property
    def view(self) -> Box:
        """The part of the content that shows."""
        height = self.box.size.height - self.bar.size.height
        return Box.at(0, self.scroll, Size(self.box.size.width, height))

    def paint(self, screen: Image.Image) -> list[Line]:
        body = self.content.image.crop(self.view)
        if self.untyped:
            body.paste(self.paper, self.untyped.moved(0, -self.scroll))
        left, top = self.box.left, self.box.top + self.bar.size.height
        screen.paste((110, 110, 110), self.box.grown(1))
        screen.paste(self.bar.image, self.box[:2])
        screen.paste(body, (left, top))
        return [line._replace(box=line.box.moved(*self.box[:2])) for line in self.bar.lines] + [
            line._replace(box=line.box.moved(left, top - self.scroll))
            for line in self.content.lines
            if self.view.holds(line.box) and not (self.untyped and (self.untyped & line.box).area)
        ]


class Desktop:
    """Everything follows from the seed, and from the installed fonts if those are used.

    `legible` leaves out the smallest and the unsmoothed text, which OCR misreads even in the
    source, and garbled words. `apps` are the applications that may be opened. `script` is one of
    `SCRIPTS`, in place of English; the fonts must have it.
    """

    def __init__(
        self,
        seed: int,
        size: Size = FULL_HD,
        installed_fonts: bool = True,
        legible: bool = True,
        apps: Sequence[str] = DEFAULT_APPS,
        script: Script | None = None,
    ) -> None:
        self.random = random = Random(seed)
        self.size = size
        words = Words(random)
        if script or not legible:
            words = TranslatedWords(random, 0 if legible else 0.25, script, installed_fonts)
        self._words, fonts = words, font_book(installed_fonts, script.probe if script else "")
        self._wallpaper = picture(size.times(0.125), words).resize(size, Image.Resampling.BILINEAR)
        self._pointer = (random.randrange(size.width), random.randrange(size.height))
        zooms = {zoom: n for zoom, n in _ZOOMS.items() if zoom <= max(1, size.height / 360)}
        [zoom] = random.choices(list(zooms), list(zooms.values()))
        self._windows = [
            self._open(
                random.choices(apps, [APPS[app][1] for app in apps])[0],
                box,
                Style.random(random, fonts, zoom, legible),
            )
            for box in self._layout(zoom)
        ]

    def _layout(self, zoom: float) -> list[Box]:
        """A grid of windows, nudged so that some overlap."""
        columns = max(1, min(self.random.randint(2, 3), int(self.size.width / (420 * zoom))))
        rows = max(1, min(2, int(self.size.height / (340 * zoom))))
        cell = Size(self.size.width // columns, self.size.height // rows)
        screen = Box.at(0, 0, self.size).grown(-2)
        return [
            Box(*(edge + self.random.randint(-24, 24) for edge in place)) & screen
            for row in range(rows)
            for column in range(columns)
            for place in [Box.at(column * cell.width, row * cell.height, cell).grown(-8)]
        ]

    def _open(self, app: str, box: Box, style: Style) -> Window:
        pen, words = style.pens["sans"], self._words
        bar = Page(Size(box.size.width, 2 * pen.height + 10), style.shade(0.1))
        bar.write(8, 3, [(f"{words.label()} - {words.file_name()}", style.inks[0])], pen, "label")
        x = 8
        for _ in range(self.random.randint(3, 8)):
            item = [(words.verb().capitalize(), style.inks[0])]
            x = bar.write(x, pen.height + 6, item, pen, "label") + 2 * pen.size
        content = Page(Size(box.size.width, round(box.size.height * 1.4)), style.paper)
        APPS[app][0](content, style, words)
        return Window(bar, content, style.paper, box)

    def render(self) -> tuple[Pixels, list[Line]]:
        """The screen in RGB, and the lines of text that are wholly visible."""
        screen = self._wallpaper.copy()
        lines: list[Line] = []
        for window in self._windows:
            lines = [line for line in lines if not (line.box & window.box.grown(3)).area]
            lines += window.paint(screen)
        x, y = self._pointer
        arrow = [(x + dx, y + dy) for dx, dy in _POINTER]
        ImageDraw.Draw(screen).polygon(arrow, "white", "black")
        whole, pointer = Box.at(0, 0, self.size), Box.around(arrow).grown(3)
        visible = [ln for ln in lines if whole.holds(ln.box) and not (ln.box & pointer).area]
        return np.asarray(screen), visible

    def play(self, busy: bool = False) -> Iterator[None]:
        """Move on by one frame at each step, for ever. `busy` only scrolls and drags."""
        actions = [self._scroll, self._drag] + ([] if busy else [self._type, self._point])
        while True:
            self.random.shuffle(actions)
            for action in actions:
                window = self._windows.pop(self.random.randrange(len(self._windows)))
                self._windows.append(window)
                yield from action(window)
                yield from [None] * (1 if busy else self.random.randint(5, 20))

    def _scroll(self, window: Window) -> Iterator[None]:
        room = window.content.size.height - window.view.size.height
        speed = self.random.randint(2, 14) * (1 if window.scroll < room / 2 else -1)
        for _ in range(self.random.randint(15, 40)):
            window.scroll = max(0, min(room, window.scroll + speed))
            yield

    def _drag(self, window: Window) -> Iterator[None]:
        dx = self.random.randint(1, 7) * (1 if window.box.left < self.size.width / 4 else -1)
        dy = self.random.randint(0, 4) * (1 if window.box.top < self.size.height / 4 else -1)
        for _ in range(self.random.randint(10, 25)):
            window.box = window.box.moved(dx, dy)
            self._pointer = (window.box.right - 40, window.box.top + 8)
            yield

    def _type(self, window: Window) -> Iterator[None]:
        lines = [line for line in window.content.lines if window.view.holds(line.box)]
        if lines:
            line = max(self.random.choices(lines, k=5), key=lambda line: len(line.text))
            for left in np.linspace(line.box.left, line.box.right, len(line.text), endpoint=False):
                window.untyped = line.box._replace(left=int(left))
                yield
        window.untyped = None

    def _point(self, window: Window) -> Iterator[None]:
        goal = [self.random.randrange(*window.box[axis::2]) for axis in (0, 1)]
        for x, y in np.linspace(self._pointer, goal, 20):
            self._pointer = (int(x), int(y))
            yield
