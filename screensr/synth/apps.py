"""What fills a window: one function for each kind of application."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter

from screensr.core.frame import Box, Size
from screensr.synth.page import Page, Style, mix, tint
from screensr.synth.tables import table
from screensr.synth.words import Words

App = Callable[[Page, Style, Words], None]


def prose(page: Page, style: Style, words: Words) -> None:
    random, em = words.random, style.em
    pen = style.pens["serif" if random.random() < 0.3 else "sans"]
    leading, y = round(em * random.uniform(1.35, 1.7)), em
    while y < page.size.height:
        if random.random() < 0.4:
            heading = replace(style.bold, size=round(em * random.uniform(1, 2)))
            page.write(em, y, [(words.label(), random.choice(style.inks))], heading, "label")
            y += heading.height + em // 2
        line = ""
        for word in " ".join(words.sentence() for _ in range(random.randint(1, 5))).split():
            if pen.width(line + word) > min(page.size.width - 2 * em, 50 * em):
                page.write(em, y, [(line, style.inks[0])], pen, "prose")
                line, y = "", y + leading
            line += word + " "
        page.write(em, y, [(line, style.inks[0])], pen, "prose")
        y += leading + em


def code(page: Page, style: Style, words: Words) -> None:
    random, pen = words.random, style.pens["mono"]
    first, indent = random.randint(1, 900), 0
    rows = range(4, page.size.height, round(pen.size * random.uniform(1.3, 1.55)))
    for number, y in enumerate(rows, first):
        page.write(6, y, [(str(number), style.shade(0.6))], pen, "number")
        indent = max(0, min(3, indent + random.choice([-1, 0, 0, 1])))
        if random.random() < 0.85:
            pieces = [(text, style.inks[ink]) for text, ink in words.code()]
            page.write(pen.width(" " * (6 + 4 * indent)), y, pieces, pen, "code")


def terminal(page: Page, style: Style, words: Words) -> None:
    pen = style.pens["mono"]
    for y in range(4, page.size.height, round(pen.size * words.random.uniform(1.25, 1.45))):
        pieces = [(text, style.inks[ink]) for text, ink in words.terminal()]
        page.write(6, y, pieces, pen, "terminal")


def spreadsheet(page: Page, style: Style, words: Words) -> None:
    random, pen, em = words.random, style.pens["sans"], style.em
    rows = range(0, page.size.height, round(em * random.uniform(1.5, 2)))
    grid, striped = style.shade(random.uniform(0.08, 0.3)), random.random() < 0.3
    for row, y in enumerate(rows):
        if row == 0 or (striped and row % 2 == 0):
            band = mix(style.paper, style.inks[1], 0.12)
            page.draw.rectangle((0, y, page.size.width, y + rows.step), band)
        page.draw.line((0, y, page.size.width, y), grid)
    x = 0
    while x + (width := round(em * random.uniform(7.5, 10))) < page.size.width:
        number_style, is_text = random.randrange(100), random.random() < 0.2
        for row, y in enumerate(rows):
            numeric = row > 0 and not is_text
            text = words.number(number_style) if numeric else words.noun().capitalize()
            cell_pen = pen if row else style.bold
            spare = width - cell_pen.width(text) - 5
            if spare >= 5:
                top, kind = y + (rows.step - pen.height) // 2 + 1, "number" if numeric else "label"
                left = x + (spare if numeric else 5)
                page.write(left, top, [(text, style.inks[0])], cell_pen, kind)
        x += width
        page.draw.line((x, 0, x, page.size.height), grid)


def slide(page: Page, style: Style, words: Words) -> None:
    random = words.random
    title = replace(style.bold, size=min(48, round(style.em * random.uniform(1.8, 2.6))))
    pen = replace(style.pens["sans"], size=round(title.size * random.uniform(0.5, 0.75)))
    page.write(title.size, title.size // 2, [(words.label(), style.inks[1])], title, "label")
    for y in range(2 * title.height, page.size.height, round(pen.size * random.uniform(1.4, 2))):
        x = pen.size * random.choice([2, 2, 4])
        dot = Box.at(x - pen.size, y + pen.size // 2, Size(pen.size // 3, pen.size // 3))
        page.draw.ellipse(dot, style.inks[1])
        page.write(x, y, [(words.sentence(), style.inks[0])], pen, "prose")


def menus(page: Page, style: Style, words: Words) -> None:
    random, em = words.random, style.em
    width = round(em * random.uniform(15, 22))
    for x in range(0, page.size.width - width // 2, width):
        column = Page(Size(min(width, page.size.width - x), page.size.height), style.paper)
        step = round(em * random.uniform(1.6, 2.3))
        for y in range(4, page.size.height, step):
            paper, ink, roll = style.paper, style.inks[0], random.random()
            row = (2, y, column.size.width - 6, y + step - 2)
            if roll < 0.08:
                paper, ink = style.inks[1], style.paper
                column.draw.rounded_rectangle(row, random.choice([0, 4]), paper)
            elif roll < 0.25:
                column.draw.rectangle(row, style.shade(0.05), style.shade(0.4))
            elif roll < 0.4:
                ink = random.choice([style.shade(0.65), style.inks[1]])
            icon = Box.at(em // 2, y + (step - em) // 2, Size(em - 2, em - 2))
            shape = random.choice([column.draw.ellipse, column.draw.rectangle])
            shape(icon, random.choice([paper, *style.inks]), ink)
            text = random.choice([words.label] * 3 + [words.file_name, words.number, words.path])()
            pen = style.bold if random.random() < 0.12 else style.pens["sans"]
            column.write(2 * em, y + (step - pen.height) // 2, [(text, ink)], pen, "label")
        page.paste(column, x, 0)


def street_map(page: Page, style: Style, words: Words) -> None:
    random, (width, height) = words.random, page.size
    sketch = Page(page.size.times(2), style.shade(0.06))  # Pillow's lines are not anti-aliased.

    def wander(steps: int, stride: int) -> list[tuple[float, float]]:
        point = complex(random.uniform(0, 2 * width), random.uniform(0, 2 * height))
        heading, points = random.uniform(0, 2 * np.pi), []
        for _ in range(steps):
            points.append((point.real, point.imag))
            heading += random.gauss(0, 2 / steps)
            point += stride * complex(np.cos(heading), np.sin(heading))
        return points

    for _ in range(width * height // 40_000):
        sketch.draw.polygon(wander(5, 160), mix(style.paper, random.choice(style.inks), 0.25))
    for _ in range(width * height // 12_000):
        road, gauge = wander(9, 120), random.choice([3, 5, 8, 14])
        sketch.draw.line(road, style.shade(0.25), gauge + 3, "curve")
        sketch.draw.line(road, style.paper, gauge, "curve")
    page.image.paste(sketch.image.reduce(2))
    pen = style.pens["sans"]
    for y in range(8, height - pen.height, 2 * pen.height):
        text = f"{words.name().capitalize()} {random.choice(['Street', 'Road', 'Park', 'Hill'])}"
        x = random.randint(4, max(4, width - pen.width(text) - 8))
        page.draw.rounded_rectangle(
            (x - 4, y, x + pen.width(text) + 4, y + pen.height + 1), 4, style.paper
        )
        page.write(x, y, [(text, random.choice(style.inks))], pen, "label")


def picture(size: Size, words: Words) -> Image.Image:
    """Overlapping shapes under noise, which has much the statistics of a photograph."""
    random = words.random
    scene = Page(size, tint(random, 0.5, 0.4))
    for _ in range(150):
        radius = min(size) * 0.02 / (random.random() + 0.04)
        x, y = random.uniform(0, size.width), random.uniform(0, size.height)
        outline = (x - radius, y - radius * random.uniform(0.3, 1), x + radius, y + radius)
        scene.draw.ellipse(outline, tint(random, random.uniform(0.15, 0.85), random.random() / 2))
    image = scene.image.filter(ImageFilter.BoxBlur(random.uniform(0.5, 2)))
    noise = np.random.default_rng(random.getrandbits(32))
    for cell, share in ((60, 0.3), (12, 0.12), (3, 0.06)):
        grain = noise.integers(0, 256, (size.height // cell + 1, size.width // cell + 1), np.uint8)
        layer = Image.fromarray(grain).resize(size, Image.Resampling.BICUBIC)
        image = Image.blend(image, layer.convert("RGB"), share)
    return image


def photos(page: Page, style: Style, words: Words) -> None:
    pen = style.pens["sans"]
    cell = Size(18 * style.em, 14 * style.em)
    for y in range(8, page.size.height, cell.height + 2 * pen.height):
        for x in range(8, page.size.width - cell.width // 2, cell.width + 8):
            page.image.paste(picture(cell, words), (x, y))
            caption = f"{words.noun()} {words.number(6)}"
            page.write(x, y + cell.height + 3, [(caption, style.inks[0])], pen, "label")


APPS: dict[str, tuple[App, int]] = {
    "prose": (prose, 4),
    "code": (code, 4),
    "terminal": (terminal, 3),
    "spreadsheet": (spreadsheet, 5),
    "menus": (menus, 5),
    "map": (street_map, 1),
    "photos": (photos, 1),
    "table": (table, 7),
    "slide": (slide, 1),
}
"""Each application, and how often it is opened."""

DEFAULT_APPS = tuple(APPS)[:7]
"""Those of the published benchmark, which a seed must go on giving."""
