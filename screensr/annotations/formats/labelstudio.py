"""Label Studio's JSON export, for its OCR template. Positions are percentages."""

import cmath
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from screensr.annotations.formats.picture import Picture, Sample, folder_name
from screensr.core.files import read_json
from screensr.core.frame import Size

_LOCAL_FILES = "/data/local-files"


def recognises(sample: Sample) -> bool:
    return isinstance(sample.json, list)


def read(path: Path) -> Iterator[Picture]:
    for task in read_json(path):
        checked = [entry for entry in task.get("annotations", []) if not entry.get("was_cancelled")]
        # An export may give only the numbers of the predictions.
        entries = checked or [e for e in task.get("predictions", []) if not isinstance(e, int)]
        if not entries or not entries[-1]["result"]:
            continue
        picture = Picture(_file_name(task["data"].get("ocr") or task["data"]["image"]))
        for result in entries[-1]["result"]:
            if "original_width" in result:
                picture.size = Size(result["original_width"], result["original_height"])
                if text := result["value"].get("text"):
                    lines = text if isinstance(text, str) else "\n".join(text)
                    origin = result.get("meta", {}).get("origin") if checked else "ocr"
                    picture.add(_outline(result["value"], picture.size), lines, origin)
        yield picture


def _file_name(address: str) -> str:
    """An uploaded file's name gets eight random characters in front."""
    if not (address.startswith("/data/") or "://" in address):
        return address
    url = urlsplit(address)
    if url.path.rstrip("/").endswith(_LOCAL_FILES):
        return parse_qs(url.query)["d"][0]
    return re.sub(r".*/upload/\d+/[0-9a-f]{8}-|.*/", "", unquote(url.path), count=1)


def _outline(value: dict[str, Any], size: Size) -> list[tuple[float, float]]:
    across, down = size.width / 100, size.height / 100
    if "points" in value:
        return [(x * across, y * down) for x, y in value["points"]]
    corner = complex(value["x"] * across, value["y"] * down)
    width, height = value["width"] * across, 1j * value["height"] * down
    turn = cmath.rect(1, math.radians(value.get("rotation") or 0))
    points = [corner + offset * turn for offset in (0, width, height, width + height)]
    return [(point.real, point.imag) for point in points]


def write(pictures: list[Picture], folder: Path) -> dict[str, str]:
    tasks = []
    for picture in pictures:
        assert picture.size
        width, height = picture.size
        results = []
        for number, (box, text, origin) in enumerate(picture.marks):
            place = {
                "x": 100 * box.left / width,
                "y": 100 * box.top / height,
                "width": 100 * box.size.width / width,
                "height": 100 * box.size.height / height,
                "rotation": 0,
            }
            shared = {
                "id": f"r{number}",
                "to_name": "image",
                "original_width": width,
                "original_height": height,
                "meta": {"origin": origin},
            }
            results += [
                shared | {"from_name": "bbox", "type": "rectangle", "value": place},
                shared
                | {"from_name": "transcription", "type": "textarea"}
                | {"value": place | {"text": [text]}},
            ]
        address = f"{_LOCAL_FILES}/?d=" + quote(f"{folder_name(folder)}/{picture.name}")
        tasks.append({"data": {"ocr": address}, "annotations": [{"result": results}]})
    return {"tasks.json": json.dumps(tasks, ensure_ascii=False)}
