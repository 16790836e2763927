"""How well `transcribe` reads rendered spreadsheets and code editors, as people receive them.

    python tools/benchmarks/transcripts.py [--seeds 100:108] [--keep DIR]

`tools/calibrate_confidence.py` takes its words from the same screens, on other seeds.
"""

import argparse
import csv
import difflib
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

import screensr
from screensr.core.frame import Box, Size
from screensr.synth.apps import menus, prose, terminal
from screensr.synth.fonts import font_book
from screensr.synth.page import Page, Style
from screensr.synth.words import Words
from screensr.transcript.lines import MARK
from screensr.transcript.run import transcribe

SCREEN = Size(1920, 1080)
ROUTES = {
    "720p": [("scale=1280:720:flags=bicubic", 30)],
    "480p": [("scale=854:480:flags=bicubic", 26)],
    "360p": [("scale=640:360:flags=lanczos", 24)],
    "meeting": [
        ("scale=640:360:flags=bicubic", 22),
        ("scale=1536:864:flags=bilinear,pad=1920:1080:32:108", 22),
    ],
}
"""Filters, each followed by H.264 at a QP."""


@dataclass
class Screen:
    page: Page
    cells: list[list[str]] | None = None
    code: list[str] | None = None


def _start(seed):
    random = Random(seed)
    style = Style.random(random, font_book(True), 1, legible=True)
    return random, style, Words(random), Page(SCREEN, style.paper)


def sheet(seed):
    random, style, words, page = _start(seed)
    pen, pitch = style.pens["sans"], round(style.em * random.uniform(1.45, 2))
    count, x, top = random.randint(14, 22), random.randint(10, 80), random.randint(10, 90)
    grid, left, columns = style.shade(random.uniform(0.08, 0.3)), x, []
    for column in range(random.randint(6, 9)):
        kind, signed = random.randrange(100), random.random() < 0.3

        def number(kind=kind, signed=signed):
            text = words.number(kind)
            return "-" * (signed and kind % 11 in (0, 1, 3) and random.random() < 0.5) + text

        values = [number() if column else words.label() for _ in range(count)]
        texts = [words.noun().capitalize(), *(v * (random.random() > 0.1) for v in values)]
        padding = random.randint(4, 12)
        width = max(map(style.bold.width, texts)) + 2 * padding
        for row, text in enumerate(texts):
            cell_pen = pen if row else style.bold
            start = x + (width - padding - cell_pen.width(text) if column else padding)
            y = top + row * pitch + (pitch - pen.height) // 2
            page.write(start, y, [(text, style.inks[0])], cell_pen, "number" * bool(row * column))
        page.draw.rectangle((x, top, x + width, top + len(texts) * pitch), outline=grid)
        x += width
        columns.append(texts)
    for y in range(top, top + (count + 1) * pitch, pitch):
        page.draw.line((left, y, x, y), grid)
    return Screen(page, cells=[list(row) for row in zip(*columns, strict=True)])


def editor(seed):
    random, style, _, page = _start(seed)
    files = sorted(Path(screensr.__file__).parent.rglob("*.py"))
    sources = [text.splitlines() for f in files if (text := f.read_text("utf-8")).count("\n") > 60]
    source, pen = random.choice(sources), style.pens["mono"]
    first = random.randrange(len(source) - 36)
    code = [line.encode("ascii", "ignore").decode().rstrip() for line in source[first : first + 36]]
    pitch, left = round(pen.size * random.uniform(1.3, 1.55)), random.randint(90, 300)
    margin = left + pen.width(" " * random.randint(1, 3))
    for row, line in enumerate(code):
        number, y = str(first + row + 1), 30 + row * pitch
        page.write(left - pen.width(number), y, [(number, style.shade(0.55))], pen, "gutter")
        pieces = [(text, random.choice(style.inks)) for text in re.findall(r".*?(?:\W\b|$)", line)]
        page.write(margin, y, pieces, pen, "code")
    return Screen(page, code=[line for line in code if line])


def windows(seed):
    _, style, words, page = _start(seed)
    for number, app in enumerate((prose, terminal, menus)):
        window = Page(Size(600, 400), style.paper)
        app(window, style, words)
        page.paste(window, 20 + 630 * number, 40)
    return Screen(page)


def send(screen, route, path):
    """Writes what arrives, and returns a function from the screen's boxes to the transcript's."""
    screen.page.image.save(source := path.with_suffix(".png"))
    for number, (graph, qp) in enumerate(ROUTES[route], 1 - len(ROUTES[route])):
        target = path.with_suffix(f".{-number}.mkv") if number else path
        options = f"-vf {graph} -pix_fmt yuv420p -c:v libx264 -preset veryfast -qp {qp}".split()
        options += ["-x264-params", "ipratio=1"]
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", source, *options, target], check=True)
        source = target
    return lambda box: box.scaled(0.8).moved(32, 108) if route == "meeting" else box


def words_in(transcript, box: Box):
    words = (word for line in transcript.lines for word in line.words)
    inside = (w for w in words if 2 * (w.box & box.grown(2)).area > w.box.area)
    return sorted(inside, key=lambda word: word.box)


def score(screen, transcript, place, folder):
    """Yields the name of each figure, with whether one number, cell or line counts towards it."""
    if screen.cells:
        for line in (line for line in screen.page.lines if line.kind == "number"):
            words = words_in(transcript, place(line.box))
            right = " ".join(word.text for word in words) == line.text
            sure = bool(words) and all(word.sure for word in words)
            yield from [("right", right), ("right and sure", right and sure)]
            yield from [("sure but wrong", not right)] * sure
        transcript.save(table := folder / "table.csv", marks=False, overwrite=True)
        rows = list(csv.reader(table.read_text("utf-8-sig").splitlines()))
        found = {(i, j): t.lstrip("'") for i, row in enumerate(rows) for j, t in enumerate(row)}
        for i, row in enumerate(screen.cells):
            yield from (("cells", found.get((i, j)) == text) for j, text in enumerate(row))
    if screen.code:
        read = [line for line in transcript.text().replace(MARK, "").splitlines() if line]
        blocks = difflib.SequenceMatcher(None, screen.code, read, False).get_matching_blocks()
        exact = sum(block.size for block in blocks)
        yield from (("code lines", n < exact) for n in range(len(screen.code)))


def seed_range(text):
    return range(*map(int, text.split(":")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=seed_range, default="100:108")
    parser.add_argument("--route", action="append", choices=ROUTES)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--keep", type=Path, help="a folder for the clips and their text")
    options = parser.parse_args()
    screens = {f"{f.__name__}{seed}": f(seed) for seed in options.seeds for f in (sheet, editor)}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for route in options.route or ROUTES:
            counts, started = defaultdict(list), time.process_time()
            for name, screen in screens.items():
                place = send(screen, route, clip := folder / f"{name}-{route}.mkv")
                transcript = transcribe(clip, model=options.model)
                transcript.save(clip.with_suffix(".json"), overwrite=True)
                for figure, counted in score(screen, transcript, place, folder):
                    counts[figure].append(counted)
            shares = (f"{figure} {sum(c) / len(c):.3f}" for figure, c in counts.items())
            seconds = (time.process_time() - started) / len(screens)
            print(route, *shares, f"{seconds:.1f} CPU s a screen", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
