"""PPOCRLabel and PaddleLabel: a Label.txt with a picture's name and its JSON on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from screensr.annotations.formats.picture import Picture, Sample, corners
from screensr.core.files import read_text


def recognises(sample: Sample) -> bool:
    return bool(re.match(r"[^\t{]+\t\s*\[", sample.first_line))


def read(path: Path) -> Iterator[Picture]:
    for number, line in enumerate(read_text(path).replace("\r", "\n").split("\n"), 1):
        if not line.strip():
            continue
        name, _, regions = line.partition("\t")
        # PPOCRLabel starts each name with the folder that Label.txt is in.
        picture = Picture(name.strip().removeprefix(f"{path.absolute().parent.name}/"))
        try:
            for region in json.loads(regions):
                picture.add(region["points"], region["transcription"], region.get("origin"))
        except json.JSONDecodeError:
            raise ValueError(f"line {number}: should be a name, a tab and a JSON list") from None
        yield picture


def write(pictures: list[Picture], folder: Path) -> dict[str, str]:
    lines = []
    for picture in pictures:
        regions = [
            {"transcription": text, "points": corners(box), "difficult": False, "origin": origin}
            for box, text, origin in picture.marks
        ]
        lines.append(f"{picture.name}\t{json.dumps(regions, ensure_ascii=False)}\n")
    return {"Label.txt": "".join(lines)}
