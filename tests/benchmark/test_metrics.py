"""Metrics against their references."""

import json
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import ffmpeg, screen
from skimage import metrics as skimage

from screensr.benchmark.descriptors import describe_pair
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.metrics.base import Scoring
from screensr.core.frame import Box
from screensr.video.convert import crop, from_rgb, resize, to_rgb
from screensr.video.indexed import IndexedVideo


def score(name, *pairs, every=1):
    metric = METRICS[name].start(Scoring(every))
    for pair in pairs:
        metric.add(*pair)
    return metric.result()


@pytest.fixture(scope="module")
def pair():
    truth, small = screen()
    return truth, resize(small, truth.size)


def test_psnr_and_ssim_are_scikit_images(pair):
    a, b = (frame.y for frame in pair)
    assert score("psnr", pair) == pytest.approx(skimage.peak_signal_noise_ratio(a, b))
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255}
    expected, local = skimage.structural_similarity(a, b, full=True, **options)
    assert score("ssim", pair) == pytest.approx(expected, abs=2e-5)
    weights = np.cos((np.arange(240) + 0.5 - 120) * np.pi / 240)
    weighted = np.average(local[5:-5, 5:-5].mean(1), weights=weights[5:-5])
    assert score("ws-ssim", pair) == pytest.approx(weighted, abs=2e-5)
    error = np.average(((a - b.astype(float)) ** 2).mean(1), weights=weights)
    assert score("ws-psnr", pair) == pytest.approx(10 * np.log10(255**2 / error))


def test_ssim_of_only_what_changed_is_that_of_the_whole_frames(pair):
    chance, pairs = np.random.default_rng(0), [pair]
    for _ in range(40):
        planes = [frame.y.copy() for frame in pairs[-1]]
        for _ in range(chance.integers(4)):
            top, left = chance.choice([0, 239, *chance.integers(240, size=4)]), chance.integers(480)
            planes[chance.integers(2)][top : top + chance.integers(1, 30), left : left + 9] ^= 128
        pairs.append([replace(frame, y=y) for frame, y in zip(pair, planes, strict=True)])
    assert score("ssim", *pairs) == pytest.approx(np.mean([score("ssim", p) for p in pairs]))


@pytest.mark.parametrize("every", [1, 4])
def test_vmaf_is_that_of_libvmaf_run_on_the_files_also_where_they_stand_still(bench, every):
    source = bench / "0000_480x240_30fps.mp4"
    ffmpeg("-i", source, "-crf", 38, "lossy.mp4")
    for name, target in ((source, "truth.mp4"), ("lossy.mp4", "poor.mp4")):
        ffmpeg("-i", name, "-vf", "loop=5:1:3,loop=2:1:12,setpts=N/30/TB", "-qp", 0, target)
    graph = "movie=poor.mp4[a];movie=truth.mp4[b];[a][b]libvmaf=log_fmt=json:log_path=log.json"
    with av.open(f"{graph}:n_subsample={every}", format="lavfi") as container:
        assert len(list(container.decode())) == 19
    expected = json.loads(Path("log.json").read_text())["pooled_metrics"]["vmaf"]["mean"]
    with IndexedVideo(Path("truth.mp4")) as truth, IndexedVideo(Path("poor.mp4")) as poor:
        pairs = zip(truth.frames(), poor.frames(), strict=True)
        assert score("vmaf", *pairs, every=every) == pytest.approx(expected)
    assert 30 < expected < 97


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_lpips_is_the_reference_with_torchvisions_weights(pair, monkeypatch):
    import lpips
    import torch
    import torchvision
    from safetensors.torch import load_file

    from screensr.networks.perceptual import vgg_weights
    from screensr.networks.tensor_file import read_tensors

    with torch.device("meta"):
        backbone = torchvision.models.vgg16()
    backbone.load_state_dict(load_file(vgg_weights()), strict=False, assign=True)
    pair = [crop(frame, Box(0, 0, 96, 64)) for frame in pair]
    # As on a machine with a GPU, which the device "cpu" must leave alone.
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    ours = score("lpips", pair)
    monkeypatch.setattr(torchvision.models, "vgg16", lambda **_: backbone)
    reference = lpips.LPIPS(net="vgg", pretrained=False, verbose=False)
    heads = read_tensors(Path(lpips.__file__).parent / "weights/v0.1/vgg.pth")
    reference.load_state_dict(heads, strict=False)
    expected = reference(*(lpips.im2tensor(to_rgb(frame)) for frame in pair)).item()
    assert ours == pytest.approx(expected, abs=1e-4)
    assert ours > 0.05


def test_descriptors(pair):
    grey, red = (from_rgb(np.full((64, 64, 3), rgb, np.uint8)) for rgb in (128, (255, 0, 0)))
    assert list(describe_pair(grey, grey).values()) == pytest.approx([0] * 6, abs=1e-3)
    assert describe_pair(red, red)["CF"] == pytest.approx(0.3 * np.hypot(255, 127.5), abs=1)
    step = replace(grey, y=np.tile(np.repeat(np.uint8([50, 150]), 32), (64, 1)))
    found = describe_pair(grey, step)
    assert (found["TI"], found["BR"]) == (50, 100)
    assert found["SI"] == pytest.approx(np.std([400] * 2 + [0] * 60))
    sharp, soft = (describe_pair(frame, frame)["E"] for frame in pair)
    assert sharp > 1.5 * soft
