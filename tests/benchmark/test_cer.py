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


def few_regions(bench, count=4):
    data = json.loads((bench / "annotations.json").read_text())
    clip = data["clips"][0]
    clip |= {"video": str(bench / clip["video"]), "regions": clip["regions"][:count]}
    Path("a.json").write_text(json.dumps(data | {"clips": [clip]}))
    return "a.json"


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


def test_the_whole_protocol(cli):
    cli("synth", *"-o . --clips 1 --frames 1 --size 240x120 --app prose --seed 5".split())
    command = ["cer", "--annotations", "annotations.json", "--qp", 22]
    methods = cli(*command, "--json", "--engine", "tesseract").json["methods"]
    assert list(methods) == ["source", "h265-full-size", "lanczos", "fast", "best"]
    assert methods["fast"]["cer"] < methods["lanczos"]["cer"]
    assert max(methods[name]["cer"] for name in ("source", "h265-full-size")) < 0.05


def test_a_rendered_source_reads_almost_perfectly(cli, bench):
    Path("same").mkdir()
    for clip in bench.glob("*.mp4"):
        shutil.copy(clip, "same")
    table = cli("cer", "--annotations", few_regions(bench, 12), "same").out.splitlines()
    assert table[0].split()[:2] == ["Method", "Overall"]
    assert float(table[1].split()[1]) <= 0.01


@pytest.fixture(scope="module")
def enlarged(bench, tmp_path_factory):
    folder, options = tmp_path_factory.mktemp("large"), "scale=480:240:flags=lanczos"
    for clip in (bench / "small").iterdir():
        ffmpeg("-i", clip, "-vf", options, "-qp", 0, "-preset", "ultrafast", folder / clip.name)
    return folder


@pytest.fixture
def theirs(enlarged):
    Path("theirs").mkdir()
    for clip in enlarged.iterdir():
        shutil.copy(clip, "theirs")
    return Path("theirs")


def test_a_folder_scores_as_the_protocol_does(cli, bench, theirs):
    command = ["cer", "--annotations", few_regions(bench, 12), "--engine", "tesseract", "--json"]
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
    text = Path(few_regions(bench)).read_text()
    Path("a.json").write_text(text.replace('"render"', '"ocr"', 1))
    result = cli(
        "cer", "--annotations", "a.json", "--model", "lanczos", "--qp", 17, "--engine", "tesseract"
    )
    assert "1 of the regions are unconfirmed" in result.err


def test_methods_with_different_qps_are_compared_at_those_they_share(cli, bench, theirs):
    for clip in theirs.glob("*qp32*"):
        clip.unlink()
    command = ["cer", "--annotations", few_regions(bench), "--engine", "tesseract", theirs]
    result = cli(*command, "--model", "lanczos", "--json")
    plain = result.json["methods"]["lanczos"]
    assert plain["cer"] == plain["per_qp"]["17"] < plain["per_qp"]["32"]
    assert plain["ci95"] == plain["per_qp_ci95"]["17"]
    assert "over 17 only" in result.err
