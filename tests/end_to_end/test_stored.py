"""Files that release 0.3.0 wrote open whole. test_golden.py also runs its models and votes."""

import csv
import json
from pathlib import Path

import pytest
import torch
from helpers import pictures, psnr
from safetensors import safe_open
from safetensors.torch import load_file

pytestmark = pytest.mark.usefixtures("stored")

CLIP = "0000_480x240_30fps.mp4"


def test_annotations_keep_every_region(cli):
    [clip] = json.loads(Path("annotations.json").read_text())["clips"]
    cli("convert", "annotations.json", "-o", "regions.csv")
    with open("regions.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [
        (int(row["frame"]), [int(row[side]) for side in ("left", "top", "right", "bottom")])
        for row in rows
    ] == [(region["frame"], region["box"]) for region in clip["regions"]]
    # A leading apostrophe keeps a spreadsheet from running a text as a formula.
    assert [row["text"].removeprefix("'") for row in rows] == [r["text"] for r in clip["regions"]]


def test_results_and_votes_give_the_challenges_score(cli):
    cer = json.loads(Path("results.json").read_text())["methods"]["lanczos"]["cer"]
    lanczos = cli("score", "--votes", "votes.csv", "--cer", "results.json", "--json").json[
        "methods"
    ]["lanczos"]
    assert (lanczos["votes"], lanczos["cmos"]) == (3, pytest.approx(-4 / 3))
    assert lanczos["score"] == pytest.approx((4 / 9 + cer) / 2)


def test_a_checkpoint_exports_to_the_model_that_was_stored_beside_it(cli):
    cli("export", "run/model.safetensors", "--scale", 3, "--float", "-o", "again.onnx")
    for model in ("again.onnx", "run/model-x3.onnx"):
        cli("upscale", "small.png", "--model", model, "--scale", 3, "-o", f"{Path(model).stem}.png")
    assert psnr(pictures("again.png"), pictures("model-x3.png")) > 42  # float32 against int8


def test_a_paused_run_continues(cli):
    before = load_file("run/model.safetensors")
    Path("held.mp4").write_bytes(Path(CLIP).read_bytes())
    result = cli("train", "tiny.toml", "--data", CLIP, "--validation", "held.mp4", "-o", "run")
    assert "from step 60" in result.err
    with safe_open("run/model.safetensors", "pt") as file:
        assert json.loads(file.metadata()["screensr"])["training"]["steps"] == 64
    after = load_file("run/model.safetensors")
    assert not all(torch.equal(before[name], after[name]) for name in before)
    torch.testing.assert_close(after, before, atol=0.02, rtol=0)  # Four steps at a falling rate.
