"""labelme: one JSON file a picture, with the text as each shape's label."""

import json
from collections.abc import Iterator
from pathlib import Path

from screensr.annotations.formats.picture import Picture, Sample
from screensr.core.files import read_json
from screensr.core.frame import Size


def recognises(sample: Sample) -> bool:
    return sample.has("shapes")


def read(path: Path) -> Iterator[Picture]:
    data = read_json(path)
    width, height = data.get("imageWidth"), data.get("imageHeight")
    picture = Picture(data["imagePath"], Size(width, height) if width and height else None)
    for shape in data["shapes"]:
        if shape.get("shape_type") in (None, "polygon", "rectangle", "oriented_rectangle"):
            picture.add(shape["points"], shape["label"], shape.get("origin"))
    yield picture


def write(pictures: list[Picture], folder: Path) -> dict[str, str]:
    files = {}
    for picture in pictures:
        assert picture.size
        shapes: list[dict[str, object]] = [
            {
                "label": text,
                "points": [box[:2], box[2:]],
                "group_id": None,
                "shape_type": "rectangle",
                "flags": {},
                "origin": origin,
            }
            for box, text, origin in picture.marks
        ]
        data: dict[str, object] = {
            "version": "5.0.1",
            "flags": {},
            "shapes": shapes,
            "imagePath": picture.name,
            "imageData": None,
            "imageWidth": picture.size.width,
            "imageHeight": picture.size.height,
        }
        files[f"{Path(picture.name).stem}.json"] = json.dumps(data, ensure_ascii=False, indent=1)
    return files
