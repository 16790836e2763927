"""Files from other projects: community upscalers, and the weights of LPIPS."""

import importlib
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import ffmpeg, pictures
from safetensors.torch import save_file

from screensr.networks.checkpoint import load_network
from screensr.networks.perceptual import load_lpips
from screensr.networks.rgb import from_rgb
from screensr.networks.tensor_file import read_tensors

ARCHITECTURES = {
    "SwinIR": {"embed_dim": 12, "depths": [2], "num_heads": [2], "window_size": 8, "upscale": 4, "upsampler": "pixelshuffledirect"},  # noqa: E501
    "ESRGAN": {"num_filters": 8, "num_blocks": 1},
    "SPAN": {"num_in_ch": 3, "num_out_ch": 3, "feature_channels": 8},
}  # fmt: skip
either_format = pytest.mark.parametrize("zipped", [True, False], ids=["zip", "before-1.6"])


def community(name):
    torch.manual_seed(0)
    module = importlib.import_module(f"spandrel.architectures.{name}")
    return getattr(module, name)(**ARCHITECTURES[name]).eval()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ARCHITECTURES)
@either_format
def test_a_community_checkpoint_computes_what_its_own_code_does(name, zipped):
    network, rgb = community(name), torch.rand(1, 3, 16, 16)
    torch.save({"params": network.state_dict()}, "m.pth", _use_new_zipfile_serialization=zipped)
    with torch.no_grad():
        made = load_network(Path("m.pth"))(from_rgb(rgb), 4)
        torch.testing.assert_close(made, from_rgb(network(rgb).clamp(0, 1)), atol=1e-4, rtol=0)


def test_a_community_checkpoint_serves_another_scale(cli):
    weights = {k: torch.zeros_like(v) for k, v in community("ESRGAN").state_dict().items()}
    [*weights.values()][-1].fill_(0.5)  # The last bias, so that every pixel is mid-grey.
    save_file(weights, "grey.safetensors")
    ffmpeg("-f lavfi -i testsrc2=size=32x24 -pix_fmt gray -frames 1", "in.png")
    cli("upscale", "in.png", "--model", "grey.safetensors", "--scale", 3, "-o", "out.png")
    np.testing.assert_allclose(pictures("out.png"), np.full((1, 72, 96), 127.5), atol=1.5)


def test_the_old_format_keeps_types_views_and_nesting():
    shared = torch.rand(6, 8)
    state = {
        "epoch": 3,
        "net": {"whole": shared, "view": shared[1:5, ::2].T, "scalar": torch.tensor(7)},
        "half": torch.nn.Parameter(shared.half()),
        "flags": shared > 0.5,
        "empty": torch.empty(0, 3),
    }
    torch.save(state, "m.pth", _use_new_zipfile_serialization=False)
    torch.testing.assert_close(read_tensors(Path("m.pth")), state, atol=0, rtol=0)


@either_format
def test_a_checkpoint_cannot_run_code(cli, clip, zipped):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    state = {"params": community("ESRGAN").state_dict(), "extra": Toucher()}
    torch.save(state, "bad.pth", _use_new_zipfile_serialization=zipped)
    cli("upscale", clip, "--model", "bad.pth", ok=False).refused("bad.pth", "plain weights")
    assert not Path("ran").exists()


@either_format
def test_a_checkpoint_that_was_cut_off_is_refused(cli, clip, zipped):
    torch.save(community("ESRGAN").state_dict(), "m.pth", _use_new_zipfile_serialization=zipped)
    Path("m.pth").write_bytes(Path("m.pth").read_bytes()[:-4])
    cli("upscale", clip, "--model", "m.pth", ok=False).refused("m.pth")


@pytest.mark.parametrize("name", ["bad.pth", "bad.onnx", "bad.safetensors"])
def test_a_file_that_is_no_model_is_refused(cli, clip, name):
    Path(name).write_text("words")
    cli("upscale", clip, "--model", name, ok=False).refused(name)


def test_lpips_has_the_published_calibration():
    import lpips

    published = Path(lpips.__file__).parent / "weights/v0.1/vgg.pth"
    expected = torch.load(published, "cpu", weights_only=False)  # An installed package's own file.
    ours = load_lpips().state_dict()
    assert len(expected) == 5
    assert all(torch.equal(ours[name], weight) for name, weight in expected.items())
    assert not any(tensor.is_meta for tensor in ours.values())
