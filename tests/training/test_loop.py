"""Runs: each recipe, pausing, diverging and several processes."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from helpers import psnr, screen
from safetensors import safe_open

from screensr import Upscaler
from screensr.inference.catalog import model_file
from screensr.networks.architectures import ARCHITECTURES
from screensr.networks.checkpoint import Description, load_checkpoint, save_checkpoint
from screensr.networks.network import Network
from screensr.training.loop import Run
from screensr.training.recipe import load_recipe
from screensr.video.convert import resize

TINY = """
steps = 6
batch = 4
validate_every = 3
options = { channels = 8, hidden = 8, blocks = 1 }
data = { pool = 40, patch = 16, rendered = 0 }
"""


_SCREEN_RECIPES = ["fast", "best", "deepen", "distil", "legible", "wizard007", "blind", "everyday"]


@pytest.mark.parametrize("name", [*ARCHITECTURES, *_SCREEN_RECIPES])
def test_each_recipe_trains_and_saves_what_it_trained(bench, name):
    """With a smaller network, which a recipe that starts from a model is given instead."""
    recipe, sources = load_recipe(name), sorted(bench.glob("*.mp4"))
    options = recipe.options | {"channels": 8} | ({} if name == "athena" else {"blocks": 1})
    data = recipe.data.model_copy(update={"pool": 30, "patch": 16, "rendered": 0, "text_rich": 0})
    changes = {"steps": 3, "batch": 2, "data": data.model_copy(update={"finder": "none"})}
    changes |= {"options": options, "init": None}
    if name in _SCREEN_RECIPES:
        changes["grow"] = {"stride": recipe.grow.get("stride", 1), "doubt": True}
    run = Run(recipe.model_copy(update=changes), Path("run"), sources, sources[:1])
    before = [parameter.clone() for parameter in run.network.parameters()]
    run.train()
    network, _ = load_checkpoint(Path("run/model.safetensors"), torch.nn.Module)
    assert not torch.equal(before[-1], list(network.parameters())[-1])
    assert all(map(torch.equal, network.parameters(), run.network.parameters(), strict=False))


def test_models_says_which_are_trained(cli):
    models = {model["name"]: model for model in cli("models", "--json").json["models"]}
    assert (models["fast"]["trained"], models["ffcir"]["trained"]) == (True, False)
    assert models["itsrn"]["parameters"] == 22_619_266
    assert models["collabora"]["parameters"] == models["best"]["parameters"]


def test_a_run_pauses_resumes_learns_and_ends_in_int8(cli, bench):
    longer = TINY.replace("every = 3", "every = 100").replace("pool = 40", "pool = 800")
    longer = longer.replace("batch = 4", "batch = 16")
    Path("tiny.toml").write_text(longer + "learning_rate = 0.01")
    sources = sorted(bench.glob("*.mp4"))
    command = [
        "train",
        "tiny.toml",
        "--data",
        sources[0],
        "--validation",
        sources[0],
        "--data",
        sources[1],
    ]
    cli(*command, "--steps", 200, "--pause-after", 0)
    result = cli(*command, "--steps", 200)
    assert "from step 1." in result.err
    assert result.out.split() == ["runs/tiny/model.safetensors", "runs/tiny/model-x3.onnx"]
    log = [json.loads(line) for line in Path("runs/tiny/log.jsonl").read_text().splitlines()]
    assert [row["step"] for row in log] == [1, 100, 200]
    assert log[-1]["luma_gain"] > log[0]["luma_gain"] + 0.1
    with safe_open("runs/tiny/model.safetensors", "pt") as file:
        described = json.loads(file.metadata()["screensr"])
    assert (described["architecture"], described["training"]["steps"]) == ("itsrn", 200)
    _, small = screen()
    assert psnr(*(Upscaler(path).push(small).y for path in result.out.split())) > 36  # Few samples.
    Path("tiny.toml").write_text(TINY.replace("blocks = 1", "blocks = 2"))
    cli(*command, ok=False).refused("another model")


def test_a_time_budget_ends_the_schedule_and_fine_tuning_starts_from_the_model(bench):
    Path("tiny.toml").write_text(TINY.replace("steps = 6", "steps = 1000000"))
    sources = sorted(bench.glob("*.mp4"))
    run = Run(
        load_recipe("tiny.toml"), Path("run"), sources[:1], sources[1:], initial=model_file("fast")
    )
    run.train(minutes=0.001)
    assert run.progress.done == 1
    assert run.progress.history[-1]["luma_gain"] > 1.5


def test_a_fine_tuning_recipe_keeps_to_the_scales_of_its_model():
    description = Description("fsrcnn", {"scale": 4})
    save_checkpoint(Path("x4.safetensors"), description.build(), description)
    run = Run(load_recipe("wizard007"), Path("run"), initial=Path("x4.safetensors"))
    assert run.recipe.scales == [4]


def test_a_blind_run_writes_models_for_any_size_and_for_a_whole_scale(cli, bench):
    Path("tiny.toml").write_text(TINY + "grow = { stride = 3, doubt = true }")
    first, second = sorted(bench.glob("*.mp4"))
    written = cli("train", "tiny.toml", "--data", first, "--validation", second).out.split()
    endings = [".safetensors", ".onnx", "-gain.onnx", "-x3.onnx", "-doubt.onnx"]
    assert written == [f"runs/tiny/model{ending}" for ending in endings]
    truth, small = screen()
    for model in written[:2] + written[3:4]:  # Six steps leave it near plain interpolation.
        assert psnr(Upscaler(model).push(small).y, resize(small, truth.size).y) > 35


@pytest.mark.parametrize("pause", [[], ["--pause-after", 0]])
def test_a_run_that_diverges_keeps_its_last_good_state(cli, bench, pause):
    first, second = sorted(bench.glob("*.mp4"))
    command = ["train", "tiny.toml", "--data", first, "--validation", second, "--steps", 50]

    def train(rate, *options, ok=True):
        Path("tiny.toml").write_text(TINY + f"optimiser = 'adam'\nlearning_rate = {rate}")
        result = cli(*command, *options, ok=ok)
        return result.err, [path.read_bytes() for path in sorted(Path("runs/tiny").iterdir())]

    _, good = train(1e-4, "--pause-after", 0)
    message, kept = train(1e9, *pause, ok=False)
    assert "diverged" in message
    assert kept == good
    assert "from step 1." in train(1e-4, "--pause-after", 0)[0]


def test_two_processes_share_a_run(bench):
    Path("tiny.toml").write_text(TINY)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = (
        f"torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    sources = sorted(bench.glob("*.mp4"))
    train = [
        "-m",
        "screensr",
        "train",
        "tiny.toml",
        "--data",
        sources[0],
        "--validation",
        sources[1],
    ]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([sys.executable, "-m", *launch.split(), *train], check=True, env=environment)
    assert (
        load_checkpoint(Path("runs/tiny/model.safetensors"), Network)[1].training["patches"] == 48
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("stepz = 3", "stepz"),
        ("batch = 0", "batch"),
        ("architecture = 'x'", "unknown architecture"),
        ("losses = { x = 1 }", "unknown loss"),
        ("options = { depth = 1 }", "depth"),
        ("architecture = 'athena'", "scale that its model lacks"),
        ("extends = 'x'", "extends"),
        ("teacher = 'best'", "teacher loss"),
        ("init = 'fast'\ngrow = { blocks = 2 }", "more blocks"),
        ("[[data.degradations]]\nstretched = true", "stride = 3"),
        ("[", "r.toml"),
    ],
)
def test_bad_recipes(cli, line, cause):
    Path("r.toml").write_text(line)
    cli("train", "r.toml", ok=False).refused(cause)
