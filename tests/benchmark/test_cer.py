"""`screensr cer`."""

import json
import random
import shutil
from pathlib import Path

import jiwer
import pytest
from helpers import ffmpeg

from screensr.benchmark.rates import error_rates
from screensr.ocr.cer import count_errors, normalise
from screensr.ocr.engine import Reading


def test_the_rate_is_jiwers_and_pooled_over_characters():
    chance = random.Random(0)
    truths, readings = (
        ["x" + "".join(chance.choices("ab1 ", k=chance.randrange(30))) for _ in range(60)]
        for _ in range(2)
    )
    perfect, poor = ([Reading(text, 1) for text in texts] for texts in (truths, readings))
    rates = error_rates(truths, {17: perfect, 32: poor}, count_errors)
    expected = jiwer.cer(list(map(normalise, truths)), list(map(normalise, readings)))
    assert rates.per_qp == {"17": 0, "32": pytest.approx(expected)}
    assert rates.ci95[0] < rates.cer == pytest.approx(expected / 2)
    assert rates.cer < rates.ci95[1] < 1.3 * rates.cer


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


def test_unconfirmed_regions_are_counted(cli, bench):
    data = json.loads((bench / "annotations.json").read_text())
    clip = data["clips"][0]
    clip |= {"video": str(bench / clip["video"]), "regions": clip["regions"][:3]}
    clip["regions"][0]["origin"] = "ocr"
    Path("a.json").write_text(json.dumps(data | {"clips": [clip]}))
    result = cli("cer", "--annotations", "a.json", "--model", "lanczos", "--qp", 17)
    assert "1 of the regions are unconfirmed" in result.err
