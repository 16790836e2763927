"""PPOCRLabel and PaddleLabel: a Label.txt with a picture's name and its JSON on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from screensr.annotations.formats.picture import Picture, Sample, corners, folder_name
from screensr.core.files import read_text


def recognises(sample: Sample) -> bool:
    return bool(re.match(r"[^\t{]+\t\s*\[", sample.first_line))


def read(path: Path) -> Iterator[Picture]:
    for number, line in enumerate(read_text(path).replace("\r", "\n").split("\n"), 1):
        if not line.strip():
            continue
        name, _, regions = line.partition("\t")
        # PPOCRLabel starts each name with the folder that Label.txt is in.
        picture = Picture(name.strip().removeprefix(f"{folder_name(path.parent)}/"))
        try:
            for region in json.loads(regions):
                picture.add(region["points"], region["transcription"], region.get("origin"))
        except json.JSONDecodeError:
            raise ValueError(f"line {number}: should be a name, a tab and a JSON list") from None
        yield picture


def write(pictures: list[Picture], folder: Path) -> dict[str, str]:
    """PPOCRLabel looks a picture up as folder/name, and on saving drops the labels of any that
    fileState.txt does not list."""
    labels, states = [], []
    for picture in pictures:
        name = f"{folder_name(folder)}/{picture.name}"
        regions = ", ".join(
            f'{{"transcription": {_quoted(text)}, "points": {corners(box)}, "difficult": false, '
            f'"origin": {json.dumps(origin)}}}'
            for box, text, origin in picture.marks
        )
        labels.append(f"{name}\t[{regions}]\n")
        states.append(f"{name}\t1\n")
    return {"Label.txt": "".join(labels), "fileState.txt": "".join(states)}


def _quoted(text: str) -> str:
    """PPOCRLabel's loader rewrites three words even inside a text, unless a letter is escaped."""
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub(r"(?<=tru)e|(?<=fals)e|(?<=nul)l", lambda end: f"\\u{ord(end[0]):04x}", quoted)
