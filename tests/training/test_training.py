"""Every architecture's contract, the training loop, and export."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from helpers import ffmpeg, pictures, psnr, screen, size_of
from safetensors import safe_open

from screensr import Upscaler
from screensr.networks.architectures import ARCHITECTURES
from screensr.networks.checkpoint import Description, load_checkpoint, save_checkpoint
from screensr.networks.network import Network, split_planes
from screensr.training.data.sources import split_originals
from screensr.training.loop import Run
from screensr.training.recipe import RECIPES, load_recipe
from screensr.training.soap import Soap
from screensr.video.convert import resize, with_full_chroma

PUBLISHED = {  # At ×4, and at ×2 where a report gives it.
    "ffcir": (394_824, 383_124), "cspsr": (232_128, 212_652), "vacv": (315_120, 315_120),
    "athena": (188_160, 105_216), "fsrcnn": (24_683, 24_683), "rt4ksr": (183_240, 151_992),
    "rrdb": (16.7e6,), "vsr-he": (5.3e6,), "zenith": (1.9e6,),
}  # fmt: skip
TINY = """
steps = 6
batch = 4
validate_every = 3
options = { channels = 8, hidden = 8, blocks = 1 }
data = { pool = 40, patch = 16, rendered = 0 }
"""


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_listed_sizes_are_true_and_near_the_published_ones(name):
    def count(**options):
        with torch.device("meta"):
            return sum(p.numel() for p in Description(name, options).build().parameters())

    assert count(**load_recipe(name).options) == ARCHITECTURES[name].parameters
    for scale, published in zip((4, 2), PUBLISHED.get(name, ()), strict=False):
        assert count(scale=scale) == pytest.approx(published, rel=0.1)


@pytest.mark.parametrize("name", [path.stem for path in sorted(RECIPES.glob("*.toml"))])
def test_the_contract(cli, bench, name):
    """By its own recipe, shrunk, each method trains, saves, loads, upscales and is causal."""
    recipe, sources = load_recipe(name), sorted(bench.glob("*.mp4"))
    smaller = {"channels": 8} | ({} if name == "athena" else {"blocks": 1})
    data = recipe.data.model_copy(update={"pool": 30, "patch": 16})
    if recipe.architecture in ARCHITECTURES:
        data = data.model_copy(update={"rendered": 0})
    options = recipe.options | (smaller if recipe.architecture in ARCHITECTURES else {})
    changes = {"steps": 6, "batch": 2, "data": data, "options": options}
    run = Run(recipe.model_copy(update=changes), Path("run"), sources, sources[:1])
    before = [parameter.clone() for parameter in run.network.parameters()]
    run.train()
    network, _ = load_checkpoint(Path("run/model.safetensors"), torch.nn.Module)
    assert not any(map(torch.equal, before[-1:], list(network.parameters())[-1:]))
    assert all(map(torch.equal, network.parameters(), run.network.parameters()))
    if recipe.init or not isinstance(network, Network):
        return

    scale, sample = network.scales[-1], torch.rand(1, 3 * network.frames, 18, 22)
    plain, folded = split_planes(network(sample, scale)), network.fold(scale)(sample)
    assert plain[0].shape == (1, 1, 18 * scale, 22 * scale)
    torch.testing.assert_close(folded, plain, atol=1e-4, rtol=0)

    ffmpeg("-f lavfi -i testsrc2=size=34x22:duration=0.2 -qp 0", "in.mp4")
    ffmpeg("-i in.mp4 -frames 3 -qp 0", "start.mp4")
    options = ["--model", "run/model.safetensors", "--scale", scale, "--lossless"]
    whole, start = (
        pictures(cli("upscale", c, *options).out.strip()) for c in ("in.mp4", "start.mp4")
    )
    assert whole.shape == (5, 22 * scale, 34 * scale)
    assert np.array_equal(whole[:3], start)

    if network.card(scale).is_local:
        cli("export", "run/model.safetensors", "--scale", scale, "--float", "-o", "m.onnx")
        cli("upscale", "start.mp4", "--model", "m.onnx", *options[2:], "-o", "exported.mp4")
        assert psnr(pictures("exported.mp4"), start) > 55
    else:  # Tracking must give what computing every frame would.
        first = with_full_chroma(screen(size=(240, 120))[1])
        second = first.with_planes([np.where(np.eye(40, 80), 0, first.y), first.u, first.v])
        frames, upscaler = [first, second, second], Upscaler("run/model.safetensors", scale=scale)
        tracked = [upscaler.push(frame) for frame in frames][-1]
        planes = [p for frame in ([first] * 9 + frames)[-network.frames :] for p in frame.planes]
        expected = network(torch.tensor(np.stack(planes))[None] / 255, scale)[0, 0] * 255
        assert np.abs(expected.clamp(0, 255).detach().numpy() - tracked.y).max() < 0.6


def test_models_says_which_are_trained(cli):
    models = {model["name"]: model for model in cli("models", "--json").json["models"]}
    assert (models["fast"]["trained"], models["ffcir"]["trained"]) == (True, False)
    assert models["itsrn"]["parameters"] == 22_619_266
    assert models["collabora"]["parameters"] == models["best"]["parameters"]


def test_soap_solves_an_ill_conditioned_problem_that_stalls_adam():
    def error(optimiser):
        torch.manual_seed(0)
        inputs = torch.randn(256, 16) * torch.logspace(0, -2.5, 16) @ torch.randn(16, 16)
        truth, weight = torch.randn(8, 16), torch.zeros(8, 16, requires_grad=True)
        optimiser = optimiser([weight], 0.05)
        for _ in range(300):
            optimiser.zero_grad()
            (inputs @ (weight - truth).T).square().mean().backward()
            optimiser.step()
        return (weight - truth).square().mean().item()

    assert error(Soap) < error(torch.optim.Adam) / 5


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
    from screensr.inference.catalog import model_file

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


def test_the_challenges_layout_pairs_each_clip_with_its_own_degraded_copies(bench):
    for part, clip in (("train", "0000"), ("val", "0001")):
        for folder, files in (("gt", bench), ("lr_H265", bench / "small")):
            Path(f"track3/{part}_{folder}").mkdir(parents=True)
            for file in files.glob(f"{clip}*.mp4"):
                shutil.copy(file, f"track3/{part}_{folder}")
    [trained], [held] = split_originals([Path("track3")], [])
    assert (trained.path.parent.name, held.path.parent.name) == ("train_gt", "val_gt")
    assert len(trained.degraded) == 2
    for seed in range(4):
        shot = trained.shot(Random(seed), 1, inverted=False, finder=None)
        [sharp], [small] = shot.frames, shot.degraded
        assert sharp.time == small.time
        assert psnr(resize(sharp, small.size).y, small.y) > 30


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
        ("[", "r.toml"),
    ],
)
def test_bad_recipes(cli, line, cause):
    Path("r.toml").write_text(line)
    cli("train", "r.toml", ok=False).refused(cause)


@pytest.mark.parametrize("options", [[], ["--float"]])
def test_an_export_runs_as_documented(cli, options):
    from screensr.core.ort import open_session

    cli("export", "fast", "--scale", 2, *options)
    _, small = screen(scale=2)
    pixels = np.dstack(with_full_chroma(small).planes)
    luma, chroma = open_session(Path("fast-x2.onnx")).run(None, {"small": np.stack([pixels] * 2)})
    assert (luma.shape, chroma.shape) == ((2, 1, 240, 480), (2, 2, 120, 240))
    assert psnr(luma[1, 0], Upscaler(scale=2).push(small).y) > 38


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["SwinIR", "ESRGAN", "SPAN"])
def test_a_spandrel_checkpoint_serves_another_scale(cli, clip, name):
    import importlib

    options = {
        "SwinIR": {"embed_dim": 12, "depths": [2], "num_heads": [2], "window_size": 8, "upscale": 4, "upsampler": "pixelshuffledirect"},  # noqa: E501
        "ESRGAN": {"num_filters": 8, "num_blocks": 1},
        "SPAN": {"num_in_ch": 3, "num_out_ch": 3, "feature_channels": 8},
    }[name]  # fmt: skip
    network = getattr(importlib.import_module(f"spandrel.architectures.{name}"), name)(**options)
    torch.save({"params": network.state_dict()}, "theirs.pth")
    assert size_of(cli("upscale", clip, "--model", "theirs.pth", "--end", 0.2).out.strip()) == (
        192,
        144,
    )


def test_a_checkpoint_cannot_run_code(cli, clip):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    Path("bad.pth").write_bytes(pickle.dumps(Toucher()))
    Path("bad.onnx").write_text("words")
    Path("bad.safetensors").write_text("words")
    for name in ("bad.pth", "bad.onnx", "bad.safetensors"):
        cli("upscale", clip, "--model", name, ok=False).refused(name)
    assert not Path("ran").exists()
