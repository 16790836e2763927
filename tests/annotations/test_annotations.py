"""The annotation file, and other tools' formats."""

import json
import random
import shutil
from pathlib import Path

import jsonschema
import pytest
from PIL import Image

from screensr import ScreensrError
from screensr.annotations.file import Annotations, load_annotations, save_annotations
from screensr.benchmark.naming import clip_key, level_of

ANNOTATIONS = Path(__file__).parents[2] / "annotations"
TEXTS = [
    "=SUM(A1)",
    "'quoted",
    "'=both",
    ' a, "b"; c',
    "-5",
    "007",
    "Größe 大",
    "<b>x</b>",
    "two\nlines",
]


def document(**region):
    regions = [{"frame": 0, "box": [1, 2, 30, 12], "text": "a"} | change for change in ({}, region)]
    return {
        "version": 1,
        "clips": [{"video": "a.mp4", "width": 64, "height": 48, "regions": regions}],
    }


def regions(path):
    clips = load_annotations(Path(path)).clips
    return [(c.video, c.size, r.frame, r.box, r.text, r.origin) for c in clips for r in c.regions]


def test_unknown_keys_survive_and_nothing_is_added():
    data = document(note={"by": [1, None]}) | {"project": "x"}
    data["clips"][0]["fps"] = 30
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        Path("a.json").write_text(json.dumps(data), encoding)
        save_annotations(Path("b.json"), load_annotations(Path("a.json")))
        assert json.loads(Path("b.json").read_text()) == data


@pytest.mark.parametrize(
    ("region", "cause"),
    [
        ({"box": [5, 5, 5, 9]}, "is empty"),
        ({"box": [0, 0, 65, 9]}, "leaves the 64x48 picture"),
        ({"box": [0, 0, 9]}, "box"),
        ({"box": [0, 0, 9.5, 9]}, "integer"),
        ({"frame": -1}, "frame"),
        ({"frame": True}, "whole number"),
        ({"text": 12}, "text"),
        ({"origin": "robot"}, "origin"),
    ],
)
def test_a_fault_names_the_clip_the_region_and_the_cause(cli, region, cause):
    Path("a.json").write_text(json.dumps(document(**region)))
    cli("cer", "--annotations", "a.json", ok=False).refused("a.json", "a.mp4", "region 2", cause)


def test_the_schema_and_the_benchmark_are_current():
    schema = json.loads((ANNOTATIONS / "schema.json").read_text())
    assert schema == Annotations.model_json_schema()
    jsonschema.validate(json.loads((ANNOTATIONS / "benchmark.json").read_text("utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document(frame=-1), schema)


@pytest.mark.parametrize("name", ["labelme", "icdar", "ppocrlabel", "coco", "labelstudio", "csv"])
def test_round_trip(cli, clip, name):
    data = document()
    data["clips"][0] |= {
        "video": "in.mp4",
        "regions": [
            {"frame": n // 4 * 7, "box": [n, 2 * n, 33 + n, 25 + n], "text": text, "origin": "ocr"}
            for n, text in enumerate(TEXTS)
        ],
    }
    Path("a.json").write_text(json.dumps(data))
    other = "other.csv" if name == "csv" else "other"
    cli("convert", "a.json", "-o", other, "--to", name)
    cli("convert", other, "-o", "b.json")
    expected = regions("a.json")
    if name == "icdar":
        expected = [(*row[:4], " ".join(row[4].split()), None) for row in expected]
    assert regions("b.json") == expected
    if name == "csv":
        assert ",'=SUM(A1)," in Path(other).read_text("utf-8")
    else:
        assert Image.open("other/in.mp4.frame000007.png").size == (64, 48)


def test_icdar_says_what_it_lacks_and_skips_illegible_text(cli):
    lines = "\ufeff3,4,40,5,41,20,2,19,1,204.50\r\n1,1,9,1,9,9,1,9,###\r\n\r\n"
    Path("gt_img_1.txt").write_text(lines, "utf-8", newline="")
    cli("convert", "gt_img_1.txt", "-o", "a.json", ok=False).refused("img_1.jpg", "--size")
    Image.new("RGB", (40, 30)).save("img_1.png")
    cli("convert", "gt_img_1.txt", "-o", "a.json")
    assert regions("a.json") == [("img_1.png", (40, 30), 0, (2, 4, 40, 20), "1,204.50", None)]


def test_coco_without_text_says_so(cli):
    image = {"id": 0, "file_name": "a.jpg", "width": 9, "height": 9}
    boxes = [{"image_id": 0, "bbox": [1, 1, 5, 5]}]
    Path("c.json").write_text(json.dumps({"images": [image], "annotations": boxes}))
    cli("convert", "c.json", "-o", "a.json", ok=False).refused("c.json", "no transcriptions")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_csv_as_people_save_it(cli, separator, encoding):
    rows = [
        ["My labels"],
        [],
        ["Text", " VIDEO", "Frame ", "Left", "Top", "Right", "Bottom", "Width", "Height"],
        ["Größe", "a.mp4", "3.0", "1", "2", "30", "12", "64", "48"],
        [""] * 9,
    ]
    Path("t.csv").write_text("\r\n".join(map(separator.join, rows)), encoding, newline="")
    cli("convert", "t.csv", "-o", "a.json")
    assert regions("a.json") == [("a.mp4", (64, 48), 3, (1, 2, 30, 12), "Größe", None)]


@pytest.mark.parametrize("name", ["screensr", "labelme", "coco", "labelstudio"])
def test_wrong_types_and_huge_numbers_give_one_line(cli, name):
    from screensr.annotations.conversion import import_annotations

    Path("a.json").write_text(json.dumps(document()))
    cli("convert", "a.json", "-o", "out/x.json" if name == "screensr" else "out", "--to", name)
    text, chance = next(Path("out").iterdir()).read_text(), random.Random(name)
    shutil.rmtree("out")
    outcomes = set()
    for _ in range(150):
        data = holder = json.loads(text)
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.9):
                break
            holder = holder[key]
        holder[key] = chance.choice([None, "", "x", -1, 1e300, 10**400, float("nan"), [], {}, True])
        Path("x.json").write_text(json.dumps(data))
        try:
            outcomes.add(type(import_annotations([Path("x.json")], Path())))
        except ScreensrError as error:
            assert str(error).startswith("x.json: ")
            outcomes.add(ScreensrError)
    assert outcomes == {Annotations, ScreensrError}


@pytest.mark.parametrize(
    ("source", "output", "level"),
    [
        ("talk.mkv", "talk_qp22.mp4", 22),
        ("0000_1920x1080_30fps.mp4", "0000_640x360_30fps_qp17.mp4", 17),
        ("a.b.png", "a.b_QP32_1920x1080.mkv", 32),
        ("sea.mp4", "sea_500kbps.mp4", 500),
    ],
)
def test_names_match(source, output, level):
    assert clip_key(Path(source)) == clip_key(Path(output)) != clip_key(Path("x" + output))
    assert (level_of(Path(source)), level_of(Path(output))) == (None, level)
