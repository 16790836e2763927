"""Other tools' formats, and CSV."""

import ast
import json
import random
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image

from screensr import ScreensrError
from screensr.annotations.conversion import import_annotations
from screensr.annotations.file import Annotations, load_annotations
from screensr.annotations.formats import FORMATS

TEXTS = ["=SUM(A1)", "'quoted", "'=both", ' a, "b"; c', "-5", "007", "Größe 大", "<b>x</b>"]
TEXTS += ["two\nlines", "true or false", "a\null, nullable"]


def annotate(video="in.mp4", texts=TEXTS):
    regions = [
        {"frame": n // 4 * 7, "box": [n, 2 * n, 33 + n, 25 + n], "text": text, "origin": "ocr"}
        for n, text in enumerate(texts)
    ]
    clip = {"video": video, "width": 64, "height": 48, "regions": regions}
    Path("a.json").write_text(json.dumps({"version": 1, "clips": [clip]}))


def regions(path):
    clips = load_annotations(Path(path)).clips
    return [(c.video, c.size, r.frame, r.box, r.text, r.origin) for c in clips for r in c.regions]


@pytest.mark.parametrize("name", [*FORMATS, "csv"])
def test_round_trip(cli, clip, name):
    annotate()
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


def test_ppocrlabel_finds_and_keeps_every_text(cli, clip):
    annotate()
    cli("convert", "a.json", "-o", "for ppocr", "--to", "ppocrlabel")
    checked = Path("for ppocr/fileState.txt").read_text().splitlines()
    texts = []
    for line in Path("for ppocr/Label.txt").read_text("utf-8").splitlines():
        name, labels = line.split("\t")
        assert Path(name).is_file()
        assert f"{name}\t1" in checked
        # It reads a line as Python, after replacing these words.
        for word, value in (("false", False), ("true", True), ("null", None)):
            labels = labels.replace(word, str(value))
        texts += [region["transcription"] for region in ast.literal_eval(labels)]
    assert texts == TEXTS


def test_label_studio_gets_local_file_addresses(cli, clip):
    annotate(clip.rename("a&b #1.mp4").name)
    cli("convert", "a.json", "-o", "studio", "--to", "labelstudio")
    url = urlsplit(json.loads(Path("studio/tasks.json").read_text("utf-8"))[0]["data"]["ocr"])
    assert url.path == "/data/local-files/"
    assert Image.open(parse_qs(url.query)["d"][0]).size == (64, 48)


def test_label_studios_uploads_and_numbered_predictions(cli, clip):
    annotate(texts=["one"])
    cli("convert", "a.json", "-o", "studio", "--to", "labelstudio")
    [task] = json.loads(Path("studio/tasks.json").read_text())
    upload = "/data/upload/3/0a1b2c3d-in.mp4.frame000000.png"
    done = task | {"data": {"ocr": upload}, "predictions": [7]}
    waiting = {"data": {"ocr": "/data/upload/3/99aabbcc-b.png"}, "predictions": [8]}
    Path("export.json").write_text(json.dumps([done, waiting]))
    cli("convert", "export.json", "-o", "b.json")
    assert regions("b.json") == regions("a.json")


def test_coco_text_counts_english(cli):
    annotate(texts=["Total 5", "1,204.50", "大"])
    cli("convert", "a.json", "-o", "coco", "--to", "coco")
    found = json.loads(Path("coco/cocotext.json").read_text("ascii"))["anns"].values()
    assert [region["language"] for region in found] == ["english", "english", "not english"]


@pytest.mark.parametrize(
    ("ends", "texts"),
    [
        (["Latin,1,204", "Arabic,مرحبا", "None,###"], ["1,204", "مرحبا"]),
        (["Latin,Greek", "and more"], ["Latin,Greek", "and more"]),
    ],
)
def test_icdars_script_column_is_not_text(cli, ends, texts):
    Path("gt_a.txt").write_text("".join(f"1,1,9,1,9,9,1,9,{end}\n" for end in ends), "utf-8")
    cli("convert", "gt_a.txt", "-o", "a.json", "--size", "20x20")
    assert [region[4] for region in regions("a.json")] == texts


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
    annotate(texts="ab")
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
