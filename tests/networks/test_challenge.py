"""The challenge teams' architectures, each built small by its own recipe."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import screen

from screensr import Upscaler
from screensr.core.ort import open_session
from screensr.networks.architectures import ARCHITECTURES
from screensr.networks.checkpoint import Description, load_network, save_checkpoint
from screensr.networks.export.float32 import OnPixels, export_float
from screensr.networks.network import split_planes
from screensr.training.recipe import load_recipe
from screensr.video.convert import with_full_chroma

PUBLISHED = {  # Parameters at ×4, and at ×2 where a report gives them.
    "ffcir": (394_824, 383_124), "cspsr": (232_128, 212_652), "vacv": (315_120, 315_120),
    "athena": (188_160, 105_216), "fsrcnn": (24_683, 24_683), "rt4ksr": (183_240, 151_992),
    "rrdb": (16.7e6,), "vsr-he": (5.3e6,), "zenith": (1.9e6,),
}  # fmt: skip
LOCAL = ["cspsr", "athena", "fsrcnn", "rt4ksr"]


def small(name):
    torch.manual_seed(0)
    description = Description(name, {"channels": 8} | ({} if name == "athena" else {"blocks": 1}))
    return description.build().eval().requires_grad_(False), description


@pytest.mark.parametrize("name", PUBLISHED)
def test_listed_sizes_are_true_and_near_the_published_ones(name):
    def count(**options):
        with torch.device("meta"):
            return sum(p.numel() for p in Description(name, options).build().parameters())

    assert count(**load_recipe(name).options) == ARCHITECTURES[name].parameters
    for scale, published in zip((4, 2), PUBLISHED[name], strict=False):
        assert count(scale=scale) == pytest.approx(published, rel=0.1)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_saved_and_folded_network_computes_the_same(name):
    network, description = small(name)
    save_checkpoint(Path("m.safetensors"), network, description)
    sample = torch.rand(1, 3 * network.frames, 18, 22)
    plain = split_planes(network(sample, 4))
    assert plain[0].shape == (1, 1, 72, 88)
    folded = load_network(Path("m.safetensors")).fold(4)(sample)
    torch.testing.assert_close(folded, plain, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", LOCAL)
def test_no_pixel_outside_the_context_matters(name):
    network, _ = small(name)
    first, second = torch.rand(2, 1, 3, 40, 40)
    seen = slice(18 - network.context, 22 + network.context)
    second[..., seen, seen] = first[..., seen, seen]
    made = [network(sample, 4)[..., 72:88, 72:88] for sample in (first, second)]
    torch.testing.assert_close(*made, atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", ["cspsr", "rt4ksr"])  # Between them, every kind of layer.
def test_onnx_agrees_with_pytorch_at_another_size(name):
    network, _ = small(name)
    export_float(network, 4, Path("m.onnx"))
    pixels = torch.randint(256, (1, 6, 22, 3), dtype=torch.uint8)
    made = open_session(Path("m.onnx")).run(None, {"small": pixels.numpy()})
    for plane, expected in zip(made, OnPixels(network.fold(4))(pixels), strict=True):
        assert np.abs(plane.astype(int) - expected.numpy()).max() <= 1
    assert Path(__file__).parents[2].as_posix().encode() not in Path("m.onnx").read_bytes()


@pytest.mark.parametrize("name", [name for name in PUBLISHED if name not in LOCAL])
def test_a_stream_gives_what_whole_frames_give(name):
    network, description = small(name)
    save_checkpoint(Path("m.safetensors"), network, description)
    first = with_full_chroma(screen(size=(240, 120))[1])
    second = first.with_planes([np.where(np.eye(40, 80), 0, first.y), first.u, first.v])
    frames, upscaler = [first, second, second], Upscaler("m.safetensors", scale=4)
    streamed = [upscaler.push(frame) for frame in frames][-1]
    planes = [p for frame in ([first] * 9 + frames)[-network.frames :] for p in frame.planes]
    expected = network(torch.tensor(np.stack(planes))[None] / 255, 4)[0, 0] * 255
    assert np.abs(expected.clamp(0, 255).numpy() - streamed.y).max() < 0.6
