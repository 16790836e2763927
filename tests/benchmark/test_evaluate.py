"""Metrics against their references, and `screensr evaluate`."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import ffmpeg, probe, screen
from skimage import metrics as skimage

from screensr.benchmark.descriptors import describe_pair
from screensr.benchmark.metrics import METRICS
from screensr.video.convert import from_rgb, resize, to_rgb
from screensr.video.indexed import IndexedVideo


def score(name, *pairs, every=1):
    metric = METRICS[name].start(every, "cpu")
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

    with torch.device("meta"):
        backbone = torchvision.models.vgg16()
    backbone.load_state_dict(load_file(vgg_weights()), strict=False, assign=True)
    ours = score("lpips", pair)
    monkeypatch.setattr(torchvision.models, "vgg16", lambda **_: backbone)
    reference = lpips.LPIPS(net="vgg", verbose=False)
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


def test_the_report(cli, bench, page):
    name = "=<i>$x^$"
    cli("upscale", bench / "small", "-o", name, "--model", "bicubic", "--lossless")
    votes = {name: (-3, -2), "lanczos": (-2, -2), "fast": (-1, 0)}
    Path("v.csv").write_text(
        "method,vote\n" + "".join(f"{m},{v}\n" for m in votes for v in votes[m])
    )
    models = ["--model", "lanczos", "--model", "fast", "--qp", 17, "--qp", 32, "--every", 4]
    command = ["evaluate", "--annotations", bench / "annotations.json", "--engine", "tesseract"]
    results = cli(*command, name, *models, "--votes", "v.csv", "--json").json
    assert results == json.loads(Path("evaluation/results.json").read_text())
    fast, plain = results["methods"]["fast"], results["methods"]["lanczos"]
    for metric in ("psnr", "ssim", "vmaf"):
        assert fast["metrics"][metric]["mean"] > plain["metrics"][metric]["mean"]
    assert (fast["rank"], fast["score"]) == (1, pytest.approx((0.5 / 3 + fast["cer"]) / 2))
    assert fast["cost"]["gflops"] == pytest.approx(2 * 160 * 80 * 0.56e-3, rel=0.05)
    packets = [probe(clip, "-show_packets")["packets"] for clip in bench.glob("small/*qp17.mp4")]
    kilobits = sum(int(packet["size"]) for clip in packets for packet in clip) * 8 / 1000
    assert fast["kbps"]["17"] == pytest.approx(kilobits / (24 / 30))
    assert results["correlations"]["psnr"]["pearson"] > 0.8
    rows = list(csv.DictReader(Path("evaluation/results.csv").read_text("utf-8-sig").splitlines()))
    assert [row["method"] for row in rows[::3]] == ["lanczos", "fast", "'" + name]
    assert float(rows[5]["cer"]) == fast["cer"]

    page.goto(Path("evaluation/report.html").absolute().as_uri())
    assert page.locator("table").first.locator("th[scope=row]").all_inner_texts() == [
        "fast",
        "lanczos",
        name,
    ]
    assert page.locator(".plots img").count() == 7
    assert page.locator("figure ins").count() > 0
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    cli(*command, ok=False).refused("--overwrite")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("-frames 19", "has 19 frames"),
        ("-vf tpad=1:start_mode=clone -frames 20", "1 frame(s) late"),
    ],
)
def test_frames_that_do_not_line_up_are_refused(cli, clip, change, cause):
    Path("ours").mkdir()
    ffmpeg(f"-i in.mp4 {change}", "ours/in.mp4")
    cli("evaluate", "--reference", clip, "ours", ok=False).refused("ours/in.mp4", cause)
    assert not Path("evaluation").exists()


def test_the_spherical_protocol(cli):
    ffmpeg(
        "-f lavfi -i testsrc2=size=192x128:duration=0.4 -vf v360=c3x2:e:w=256:h=128 -qp 0",
        "sea.mp4",
    )
    command = ["--reference", "sea.mp4", "--protocol", "icip-x4", "--model", "bicubic"]
    results = cli("evaluate", *command, "--model", "fast", "--json").json
    fast = results["methods"]["fast"]
    assert (results["anchor"], list(fast["metrics"])) == ("bicubic", ["ws-psnr", "ws-ssim"])
    assert list(fast["kbps"]) == ["250", "500", "1000", "2000"]
    assert {"q", "bd_br"} <= set(fast)
    cli("degrade", "sea.mp4", "-o", "small", "--protocol", "icip-x2")
    for target in ("large.mp4", "large.mkv"):
        cli("upscale", "small/sea_500kbps.mp4", "-o", target, "--scale", 2)
        [data] = probe(target, "-show_streams")["streams"][0]["side_data_list"]
        assert data["projection"] == "equirectangular"
