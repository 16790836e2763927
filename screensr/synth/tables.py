"""Tables as spreadsheets, reports and dashboards draw them."""

from collections.abc import Callable

from screensr.core.frame import Box
from screensr.synth.page import Page, Style, mix
from screensr.synth.words import Words

_EUROPEAN = str.maketrans(",.", ".,")


def _column(words: Words) -> Callable[[], str]:
    """What gives one column's cells, which share a format but no digits."""
    random = words.random
    roll, style = random.random(), random.randrange(100)
    if roll < 0.3:
        return words.noun if roll < 0.15 else lambda: words.number(style)
    digits, decimals = random.randint(1, 7), random.choice([0, 0, 0, 1, 1, 2, 2, 2, 3, 4])
    grouping, is_european = random.choice(["", ","]), random.random() < 0.15
    form = random.choice(["{}"] * 8 + ["${}", "€{}", "£{}", "{} €", "{}%", "{}%", "+{}", "#{}"])
    negative = random.choice(["{}", "{}", "-{}", "({})"])

    def cell() -> str:
        amount = random.uniform(0, 10 ** max(1, digits - random.choice([0, 0, 1, 2])))
        text = f"{amount:{grouping}.{decimals}f}"
        text = form.format(text.translate(_EUROPEAN) if is_european else text)
        return negative.format(text) if random.random() < 0.3 else text

    return cell


def table(page: Page, style: Style, words: Words) -> None:
    random, (width, height) = words.random, page.size
    pen = random.choice([style.pens["sans"]] * 5 + list(style.pens.values()))
    step = max(pen.height + 1, round(style.em * random.uniform(1.35, 2.3)))
    grid = style.shade(random.choice([0.12, 0.2, 0.3, 0.9]))
    rules = random.choice(["both", "both", "both", "rows", "none"])
    band = mix(style.paper, random.choice(style.inks), random.choice([0, 0, 0.06, 0.15]))
    header = random.choice([(style.shade(0.08), style.inks[0]), (style.inks[1], style.paper)])
    x = 0
    while x < width - 3 * style.em:
        cell, alignment = _column(words), random.choice([1, 1, 1, 0, 0.5])
        texts = [words.noun().capitalize()] + [cell() for _ in range(height // step)]
        padding, is_heat_map = random.randint(2, 8), random.random() < 0.08
        across = max(map(pen.width, texts[1:] or texts)) + 2 * padding + random.randint(1, 30)
        body_pen = style.bold if random.random() < 0.08 else pen
        for row, text in enumerate(texts):
            paper, ink = (band if row % 2 else style.paper, style.inks[0]) if row else header
            if row and is_heat_map:
                paper = mix(style.paper, style.inks[2 + row % 2], random.uniform(0, 0.4))
            elif row and text[0] in "-(" and band != style.paper:
                ink = style.inks[2]
            box = Box(x, row * step, x + across, (row + 1) * step)
            page.draw.rectangle(box, paper, grid if rules == "both" else None)
            if rules == "rows":
                page.draw.line((box.left, box.top, box.right, box.top), grid)
            cell_pen = body_pen if row else style.bold
            if (spare := across - cell_pen.width(text) - 2 * padding) >= 0:
                left, top = (
                    x + padding + round(spare * alignment),
                    box.top + (step - pen.height) // 2,
                )
                kind = "number" if any(map(str.isdigit, text)) else "label"
                page.write(left, top + 1, [(text, ink)], cell_pen, kind)
        x += across
