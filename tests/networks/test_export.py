"""ONNX models: in int8, at a whole scale, and of the gain."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import psnr, screen

from screensr import Upscaler
from screensr.core.ort import open_session
from screensr.networks.checkpoint import Description
from screensr.networks.export.gain import export_gain
from screensr.networks.export.int8 import Int8Exporter
from screensr.video.convert import resize, with_full_chroma


@pytest.mark.parametrize(("blocks", "stride"), [(3, 1), (20, 1), (3, 3)])
def test_int8_follows_float_whether_its_sums_are_integers_or_not(blocks, stride):
    torch.manual_seed(0)
    options = {"channels": 8, "hidden": 8, "blocks": blocks, "stride": stride}
    network, scale = Description("itsrn", options).build(), 3 // stride
    network.head.mlp[-1].weight.data *= 20
    tile = np.dstack(with_full_chroma(screen()[1]).planes)[:78, :156]
    samples = torch.tensor(tile).permute(2, 0, 1)[None] / 255
    Int8Exporter(network, samples).save(scale, Path("m.onnx"))
    rounded = open_session(Path("m.onnx")).run(None, {"small": tile[None].copy()})
    exact = [(255 * p).round().clamp(0, 255).byte().numpy() for p in network.fold(scale)(samples)]
    repeated = tile[..., 0].repeat(scale, 0).repeat(scale, 1)
    assert psnr(rounded[0], exact[0]) > 42 > psnr(repeated, exact[0][0, 0]) + 6
    assert psnr(rounded[1], exact[1]) > 42


def test_the_gain_is_the_same_in_onnx():
    network = Description("itsrn", {"channels": 8, "hidden": 8, "blocks": 1, "stride": 3}).build()
    export_gain(network, Path("gain.onnx"))
    luma = np.ascontiguousarray(screen()[0].y[None, None])
    [gain] = open_session(Path("gain.onnx")).run(None, {"luma": luma})
    assert gain.shape == (1, 1, 20, 40)
    np.testing.assert_allclose(gain, network.fold_gain()(torch.tensor(luma)).detach(), atol=1e-4)


@pytest.mark.parametrize(("scale", "options"), [(2, []), (3, []), (4, []), (2, ["--float"])])
def test_an_export_runs_as_documented(cli, scale, options):
    cli("export", "fast", "--scale", scale, *options)
    truth, small = screen(size=(256, 128), scale=scale)
    pixels = np.dstack(with_full_chroma(small).planes)
    session = open_session(Path(f"fast-x{scale}.onnx"))
    luma, chroma = session.run(None, {"small": np.stack([pixels] * 2)})
    width, height = size = small.size.times(scale)
    assert (luma.shape, chroma.shape) == ((2, 1, height, width), (2, 2, height // 2, width // 2))
    assert psnr(luma[1, 0], Upscaler(scale=scale).push(small).y) > 38
    assert (
        psnr(luma[1, 0, :128, :256], truth.y) > psnr(resize(small, size).y[:128, :256], truth.y) + 1
    )
