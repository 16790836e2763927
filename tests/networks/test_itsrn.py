"""ITSRN: the paper's, the blind one, and growing either."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import screen
from safetensors.torch import save_file

from screensr.core.ort import open_session
from screensr.inference.doubt import open_doubt
from screensr.networks.checkpoint import Description, load_network
from screensr.networks.growth import grow
from screensr.networks.network import split_planes
from screensr.networks.weights import WEIGHTS
from screensr.training.recipe import load_recipe
from screensr.video.convert import resize


def test_the_papers_itsrn_folds_exactly_and_takes_any_scale():
    options = load_recipe("itsrn").options | {"channels": 8, "hidden": 8, "blocks": 2}
    network, small = Description("itsrn", options).build(), torch.rand(2, 3, 10, 12)
    network.head.mlp[-1].weight.data *= 100
    for scale in (2, 3, 4):
        torch.testing.assert_close(network(small, scale), network.unfolded(small, scale))
    assert network(small, 2.5).shape == (2, 3, 25, 30)
    torch.testing.assert_close(network(small, 3.001), network(small, 3), atol=0.01, rtol=0)


def test_a_checkpoint_of_the_first_release_opens():
    """It has no checksum, and relies on the defaults being the size of that release's `fast`."""
    network = Description("itsrn", {"channels": 48, "hidden": 64, "blocks": 10}).build()
    metadata = {"version": 1, "architecture": "itsrn", "options": {}, "training": {}}
    save_file(network.state_dict(), "old.safetensors", {"screensr": json.dumps(metadata)})
    sample = torch.rand(1, 3, 8, 8)
    assert torch.equal(load_network(Path("old.safetensors"))(sample, 3), network(sample, 3))
    assert open_doubt("old.safetensors") is None


def blind(**options):
    torch.manual_seed(0)
    shape = {"channels": 8, "hidden": 8, "blocks": 2, "stride": 3, "doubt": True}
    network = Description("itsrn", shape | options).build()
    network.head.mlp[-1].weight.data *= 20
    return network


def test_a_blind_network_folds_exactly():
    network, sample = blind(), torch.rand(2, 3, 18, 24)
    large, doubt = network.estimate(sample, 1)
    assert large.shape == sample.shape
    torch.testing.assert_close(network.fold(1)(sample), split_planes(large), atol=1e-5, rtol=0)
    torch.testing.assert_close(network.fold_doubt()(sample), doubt.sigmoid(), atol=1e-5, rtol=0)


@pytest.mark.parametrize("stride", [1, 3])
def test_no_pixel_beyond_the_reach_matters(stride):
    network, sample = blind(stride=stride), torch.rand(1, 3, 60, 60, requires_grad=True)
    scale = network.scales[0]
    network(sample, scale)[0, 0, 30 * scale, 30 * scale].backward()
    distances = (sample.grad[0].abs().sum(0).nonzero() - 30).abs()
    assert network.reach - stride <= distances.max() <= network.reach


def test_a_grown_network_starts_where_the_small_one_was():
    small, large = blind(), blind(channels=12, hidden=16, blocks=5)
    grow(small, large)
    sample = torch.rand(1, 3, 24, 24)
    torch.testing.assert_close(large.estimate(sample, 1), small.estimate(sample, 1))
    torch.testing.assert_close(large.predict_gain(sample), small.predict_gain(sample))
    with pytest.raises(ValueError, match="more blocks"):
        grow(large, small)


def test_a_network_that_becomes_blind_keeps_its_features_on_flat_colours():
    small, large = blind(stride=1), blind()
    grow(small, large)
    colour = torch.rand(1, 3, 1, 1)
    torch.testing.assert_close(
        large.encoder(colour.expand(1, 3, 24, 24)), small.encoder(colour.expand(1, 3, 8, 8))
    )


def test_the_shipped_gain_tells_blurred_text_from_sharp_text():
    truth, small = screen()
    session = open_session(WEIGHTS / "everyday-gain.onnx")
    blurred, sharp, flat = (
        session.run(None, {"luma": np.ascontiguousarray(luma[None, None])})[0]
        for luma in (resize(small, truth.size).y, truth.y, np.full_like(truth.y, 200))
    )
    assert blurred.mean() > 30
    assert sharp.mean() < 1
    assert np.abs(flat).max() < 0.5


@pytest.mark.parametrize("model", ["fast", "best"])
def test_doubt_grows_with_the_damage_and_is_the_same_in_int8(model):
    lightly, badly = (screen(size=(240, 120), qp=qp)[1] for qp in (17, 37))
    doubt = open_doubt(model)
    assert doubt.map(badly).mean() > 1.5 * doubt.map(lightly).mean()
    exact = open_doubt(str(WEIGHTS / f"{model}.safetensors")).map(badly)
    assert np.abs(exact - doubt.map(badly).astype(int)).mean() < 0.04 * 255
    assert open_doubt("lanczos") is None
