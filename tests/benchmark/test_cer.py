"""OCR engines, `screensr cer` and `screensr transcribe`."""

import json
import random
import shutil
from pathlib import Path

import jiwer
import numpy as np
import pytest
from helpers import ffmpeg
from PIL import Image

from screensr.benchmark.rates import error_rates
from screensr.core.frame import Box, Size
from screensr.correction.screen import ScreenReader
from screensr.ocr.cer import count_digit_errors, count_errors, normalise
from screensr.ocr.engine import Reading, cut_out, read_regions
from screensr.ocr.engines import ENGINES, open_engine
from screensr.synth.fonts import font_book
from screensr.synth.glyphs import Pen
from screensr.synth.page import Page

LINES = ["Invoice 4827 is overdue", "Total amount 965"]


def written(texts, paper=(255, 255, 255), ink=(0, 0, 0), pitch=30):
    page, pen = Page(Size(360, 200), paper), Pen(font_book(False)["sans"][0].regular, 20, "hinted")
    for number, text in enumerate(texts):
        page.write(20, 10 + pitch * number, [(text, ink)], pen, "")
    return np.asarray(page.image.convert("L")), [line.box for line in page.lines]


@pytest.mark.parametrize("name", ENGINES)
def test_each_engine_reads_and_finds_lines_light_or_dark(name, easyocr_weights):
    ocr = open_engine(name)
    light, boxes = written(LINES)
    dark, _ = written(LINES, (30, 30, 30), (220, 220, 220))
    both = cut_out(light, Box.enclosing(boxes))
    crops = [cut_out(light, boxes[0]), np.full((20, 90), 255, np.uint8), cut_out(dark, boxes[1])]
    readings = read_regions(ocr, [*crops, both, both], [1, 1, 1, 2, 1])
    assert [r.text for r in readings] == [LINES[0], "", LINES[1], *["\n".join(LINES)] * 2]
    found = ocr.detect(light)
    assert all(max((box & other).area for other in found) > 0.7 * box.area for box in boxes)


@pytest.mark.parametrize("name", ENGINES)
def test_an_unknown_language_is_refused(cli, name, easyocr_weights, clip):
    cli("transcribe", clip, "--engine", name, "--language", "zz", ok=False).refused("language zz")


def test_another_language():
    page, [box] = written(["Größe für Übung"])
    assert open_engine("rapidocr", "de").read([cut_out(page, box)])[0].text == "Größe für Übung"


def test_the_rate_is_jiwers_and_pooled_over_characters():
    chance = random.Random(0)
    truths, readings = (
        ["x" + "".join(chance.choices("ab1 ", k=chance.randrange(30))) for _ in range(60)]
        for _ in range(2)
    )
    perfect, poor = ([Reading(text, 1) for text in texts] for texts in (truths, readings))
    rates = error_rates(truths, {17: perfect, 32: poor}, count_errors)
    expected = jiwer.cer(list(map(normalise, truths)), list(map(normalise, readings)))
    assert rates["per_qp"] == {"17": 0, "32": pytest.approx(expected)}
    assert rates["ci95"][0] < rates["cer"] == pytest.approx(expected / 2)
    assert rates["cer"] < rates["ci95"][1] < 1.3 * rates["cer"]


def test_normalisation_and_digits():
    assert count_errors("ﬁle  A\n1", " file\u00a0a 1") == (1, 8)
    assert count_digit_errors("Total 10", "Tota1 50") == (2, 2)
    assert count_digit_errors("Total 10", "total 10") == (0, 2)


def test_the_whole_protocol(cli, bench):
    command = ["cer", "--annotations", bench / "annotations.json", "--qp", 17, "--qp", 32]
    methods = cli(*command, "--json", "--engine", "tesseract").json["methods"]
    assert list(methods) == ["source", "h265-full-size", "lanczos", "fast", "best"]
    assert methods["source"]["cer"] < methods["fast"]["cer"] < 0.7 * methods["lanczos"]["cer"]
    assert methods["h265-full-size"]["cer"] < 0.05
    low, high = methods["fast"]["per_qp"].values()
    assert low < high
    assert methods["fast"]["cer"] == pytest.approx((low + high) / 2)


def test_a_rendered_source_reads_almost_perfectly(cli, bench):
    Path("same").mkdir()
    for clip in bench.glob("*.mp4"):
        shutil.copy(clip, "same")
    table = cli("cer", "--annotations", bench / "annotations.json", "same").out.splitlines()
    assert table[0].split()[:2] == ["Method", "Overall"]
    assert float(table[1].split()[1]) <= 0.01


@pytest.fixture
def theirs(bench):
    Path("theirs").mkdir()
    for clip in (bench / "small").iterdir():
        ffmpeg("-i", clip, *"-vf scale=480:240:flags=lanczos -qp 0".split(), f"theirs/{clip.name}")
    return Path("theirs")


def test_a_folder_scores_as_the_protocol_does(cli, bench, theirs):
    command = [
        "cer",
        "--annotations",
        bench / "annotations.json",
        "--engine",
        "tesseract",
        "--json",
    ]
    methods = cli(*command, theirs, "--model", "lanczos", "--qp", 17).json["methods"]
    assert list(methods["theirs"]["per_qp"]) == ["17"]
    assert methods["theirs"]["cer"] == pytest.approx(methods["lanczos"]["cer"], abs=0.03)


def test_incomplete_folders_are_refused_before_any_ocr(cli, bench, theirs):
    # With this language, reaching the engine would give another message.
    command = ["cer", "--annotations", bench / "annotations.json", "--language", "zz"]
    cli(*command, bench / "small", ok=False).refused("is 160x80", "480x240")
    victim = theirs / "0001_160x80_30fps_qp32.mp4"
    victim.rename("whole.mp4")
    cli(*command, theirs, ok=False).refused("0001_480x240_30fps.mp4", "QP 32")
    ffmpeg("-i whole.mp4 -frames 8", victim)
    cli(*command, theirs, ok=False).refused(victim.name, "no frame 11")
    shutil.copy("whole.mp4", victim.with_suffix(".mkv"))
    cli(*command, theirs, ok=False).refused("same clip and QP")


def test_only_changed_text_is_read_again():
    ocr = open_engine("rapidocr")
    batches, read = [], ocr.read
    ocr.read = lambda lines: batches.append(len(lines)) or read(lines)
    screen = ScreenReader(ocr)

    def show(*texts):
        return [line.text for line in screen.update(written(texts, pitch=70)[0])]

    assert show(*LINES) == LINES
    assert show(*LINES) == []
    assert show(LINES[0], LINES[1] + " euros") == [LINES[1] + " euros"]
    assert show("", LINES[1] + " euros") == []
    assert batches == [2, 0, 1, 0]
    assert [line.text for line in screen.lines] == [LINES[1] + " euros"]


def test_transcribe_gives_boxes_in_output_pixels(cli):
    for number, texts in enumerate([LINES[:1], LINES]):
        page, boxes = written(texts)
        Image.fromarray(page).save(f"{number}.png")
    ffmpeg(
        "-framerate 0.5 -i %d.png -r 5 -vf scale=180:100:flags=lanczos -pix_fmt yuv420p", "in.mp4"
    )
    lines = cli("transcribe", "in.mp4", "--scale", 2, "--json").json["lines"]
    assert [(line["frame"], line["text"]) for line in lines] == [(0, LINES[0]), (10, LINES[1])]
    assert np.abs(np.array([line["box"] for line in lines]) - boxes).max() < 9
    assert cli("transcribe", "in.mp4", "--frame", 10).out.splitlines()[1:] == LINES
    cli("transcribe", "in.mp4", "--frame", 99, ok=False).refused("no frame 99")


def test_the_demo_shows_a_gain_and_its_page_works(cli, page):
    lines = cli("demo").out.splitlines()
    before, after = (float(line.split()[-1]) for line in lines[:2])
    assert after < 0.7 * before
    page.goto(Path("screensr-demo/demo.html").absolute().as_uri())
    page.wait_for_function("() => document.getElementById('after').naturalWidth === 1920")
    area = page.locator("#stage").bounding_box()
    page.mouse.click(area["x"] + area["width"] / 4, area["y"] + 100)
    assert float(page.input_value("#split")) == pytest.approx(25, abs=1)
    assert page.is_visible("#lens")
    assert page.evaluate("lens.getContext('2d').getImageData(9, 9, 1, 1).data[3]") == 255


def test_compare_treats_names_as_text_and_refuses_other_shapes(cli, clip, page):
    name = "<img src=x onerror=alert(1)>.mp4"
    shutil.copy(clip, name)
    cli("compare", name, clip)
    page.goto(Path("compare.html").absolute().as_uri())
    assert page.inner_text("h1") == f"{name} and in.mp4"
    ffmpeg("-i in.mp4 -s 64x16", "wide.mp4")
    cli("compare", clip, "wide.mp4", "--overwrite", ok=False).refused("another shape")


def test_unconfirmed_regions_are_counted(cli, bench):
    data = json.loads((bench / "annotations.json").read_text())
    clip = data["clips"][0]
    clip |= {"video": str(bench / clip["video"]), "regions": clip["regions"][:3]}
    clip["regions"][0]["origin"] = "ocr"
    Path("a.json").write_text(json.dumps(data | {"clips": [clip]}))
    result = cli("cer", "--annotations", "a.json", "--model", "lanczos", "--qp", 17)
    assert "1 of the regions are unconfirmed" in result.err
