"""COCO-Text, and plain COCO whose annotations carry text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from screensr.annotations.formats.picture import Picture, Sample, corners
from screensr.core.files import read_json
from screensr.core.frame import Size

_TEXT_KEYS = ("utf8_string", "text", "transcription")


def recognises(sample: Sample) -> bool:
    return sample.has("anns", "images")


def read(path: Path) -> Iterator[Picture]:
    data = read_json(path)
    is_coco_text = "anns" in data
    images = data["imgs"].values() if is_coco_text else data["images"]
    regions = list(data["anns"].values()) if is_coco_text else data["annotations"]
    if regions and not any(key in region for region in regions for key in _TEXT_KEYS):
        raise ValueError("its boxes have no transcriptions (utf8_string), which CER needs")
    pictures = {i["id"]: Picture(i["file_name"], Size(i["width"], i["height"])) for i in images}
    for region in regions:
        if region.get("legibility") != "illegible":
            x, y, width, height = region["bbox"]
            text = next((region[key] for key in _TEXT_KEYS if key in region), "")
            points = [(x, y), (x + width, y + height)]
            pictures[region["image_id"]].add(points, text, region.get("origin"))
    yield from pictures.values()


def write(pictures: list[Picture], folder: Path) -> dict[str, str]:
    data: dict[str, Any] = {"info": {}, "cats": {}, "imgs": {}, "anns": {}, "imgToAnns": {}}
    for image_id, picture in enumerate(pictures, 1):
        assert picture.size
        image = {"id": image_id, "file_name": picture.name, "set": "val"}
        data["imgs"][image_id] = image | picture.size._asdict()
        first = len(data["anns"]) + 1
        data["imgToAnns"][image_id] = list(range(first, first + len(picture.marks)))
        for region_id, (box, text, origin) in enumerate(picture.marks, first):
            data["anns"][region_id] = {
                "id": region_id,
                "image_id": image_id,
                "bbox": [box.left, box.top, *box.size],
                "mask": [value for corner in corners(box) for value in corner],
                "area": box.area,
                "utf8_string": text,
                "legibility": "legible",
                "class": "machine printed",
                "language": _language(text),
                "origin": origin,
            }
    # In ASCII, since COCO-Text's loader reads the file in the system's encoding.
    return {"cocotext.json": json.dumps(data)}


def _language(text: str) -> str:
    """COCO-Text's scorer counts only English, and compares only its ASCII characters."""
    return "english" if all(c.isascii() for c in text if c.isalpha()) else "not english"
