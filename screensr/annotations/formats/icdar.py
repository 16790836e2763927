"""ICDAR: one gt_NAME.txt a picture, with a line of coordinates and text for each region."""

import re
from collections.abc import Iterator
from pathlib import Path

from screensr.annotations.formats.picture import Picture, Sample, corners
from screensr.core.files import IMAGE_SUFFIXES, read_text

_NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"
_QUADRILATERAL = re.compile(f"{_NUMBER}," * 8 + "(.*)")
_RECTANGLE = re.compile(f"{_NUMBER}[, ]" * 4 + r'\s*"(.*)"\s*')  # The 2013 competition's.
_SCRIPT = re.compile(
    r"\s*(Arabic|Latin|Chinese|Japanese|Korean|Bangla|Hindi|Symbols|Mixed|None|null),"
)
"""The multilingual competitions (MLT) put this column before the text."""


def recognises(sample: Sample) -> bool:
    if not (line := sample.first_line):
        return sample.name.startswith("gt_")
    return bool(_QUADRILATERAL.fullmatch(line) or _RECTANGLE.fullmatch(line))


def read(path: Path) -> Iterator[Picture]:
    stem = path.stem.removeprefix("gt_")
    beside = (stem + suffix for suffix in sorted(IMAGE_SUFFIXES))
    picture = Picture(
        next((name for name in beside if (path.parent / name).exists()), f"{stem}.jpg")
    )
    rows = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if found := _QUADRILATERAL.fullmatch(line) or _RECTANGLE.fullmatch(line):
            rows.append(found.groups())
        elif line.strip(", \t"):
            raise ValueError(f"line {number}: should be eight coordinates and the text")
    has_scripts = all(_SCRIPT.match(row[-1]) for row in rows)
    for *values, text in rows:
        points = zip(map(float, values[::2]), map(float, values[1::2]), strict=True)
        picture.add(points, (text.partition(",")[2] if has_scripts else text).strip())
    yield picture


def write(pictures: list[Picture], folder: Path) -> dict[str, str]:
    """The format has no line breaks, so they become spaces."""
    return {
        f"gt_{Path(picture.name).stem}.txt": "".join(
            "".join(f"{x},{y}," for x, y in corners(box)) + " ".join(text.splitlines()) + "\n"
            for box, text, _ in picture.marks
        )
        for picture in pictures
    }
