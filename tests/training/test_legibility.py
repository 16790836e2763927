"""Training for legibility: the paper's ITSRN, growth, text-rich patches, the recogniser, doubt."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from helpers import psnr, screen
from PIL import Image
from safetensors.torch import load_file, save_file

from screensr import ScreensrError
from screensr.benchmark.trust import errors_in_most_doubted, misleading_numbers
from screensr.core.frame import Box, Size
from screensr.inference.changes import in_whole_cells
from screensr.inference.doubt import open_doubt
from screensr.inference.engine import OnnxEngine
from screensr.inference.torch_backend import TorchEngine
from screensr.networks.alphabet import ALPHABET
from screensr.networks.checkpoint import Description, load_network
from screensr.networks.export.int8 import Int8Exporter
from screensr.networks.growth import grow
from screensr.networks.weights import WEIGHTS
from screensr.ocr.cer import count_errors
from screensr.ocr.engine import Reading
from screensr.synth.desktop import Desktop
from screensr.training.data.pool import Pool
from screensr.training.data.sources import find_originals
from screensr.training.data.strips import Strips
from screensr.training.losses.legibility import cer, frozen_reader, read
from screensr.training.losses.pair import Pair, inside
from screensr.training.recipe import Data, load_recipe

CPU = torch.device("cpu")


def test_the_papers_itsrn_folds_exactly_and_takes_any_scale():
    options = load_recipe("itsrn").options | {"channels": 8, "hidden": 8, "blocks": 2}
    network, small = Description("itsrn", options).build(), torch.rand(2, 3, 10, 12)
    network.head.mlp[-1].weight.data *= 100
    for scale in (2, 3, 4):
        torch.testing.assert_close(network(small, scale), network.unfolded(small, scale))
    assert network(small, 2.5).shape == (2, 3, 25, 30)
    torch.testing.assert_close(network(small, 3.001), network(small, 3), atol=0.01, rtol=0)


def test_a_checkpoint_of_the_first_release_opens():
    """It has no checksum, and may rely on the defaults being the size of `fast`."""
    shipped = load_file(WEIGHTS / "fast.safetensors")
    tensors = {name: value for name, value in shipped.items() if not name.startswith("doubt")}
    metadata = {"version": 1, "architecture": "itsrn", "options": {}, "training": {}}
    save_file(tensors, "old.safetensors", {"screensr": json.dumps(metadata)})
    old, new = map(load_network, (Path("old.safetensors"), WEIGHTS / "fast.safetensors"))
    sample = torch.rand(1, 3, 8, 8)
    assert torch.equal(old(sample, 3), new(sample, 3))
    assert open_doubt("old.safetensors") is None


def test_a_grown_network_starts_where_the_small_one_was():
    small, sample = load_network(WEIGHTS / "fast.safetensors"), torch.rand(1, 3, 16, 16)
    large = Description(
        "itsrn", {"channels": 56, "hidden": 72, "blocks": 13, "doubt": True}
    ).build()
    grow(small, large)
    torch.testing.assert_close(
        large.estimate(sample, 3), small.estimate(sample, 3), atol=1e-4, rtol=0
    )
    with pytest.raises(ValueError, match="more blocks"):
        grow(large, small)


@pytest.mark.parametrize("blocks", [3, 20])
def test_int8_follows_float_whether_its_sums_are_integers_or_not(blocks):
    torch.manual_seed(0)
    network = Description("itsrn", {"channels": 8, "hidden": 8, "blocks": blocks}).build()
    network.head.mlp[-1].weight.data *= 20
    tile = in_whole_cells(screen()[1])
    Int8Exporter(network, torch.tensor(tile).permute(2, 0, 1)[None] / 255).save(3, Path("m.onnx"))
    exact, rounded = (e.run(tile)[0] for e in (TorchEngine(network, 3), OnnxEngine(Path("m.onnx"))))
    repeated = tile[..., 0].repeat(3, 0).repeat(3, 1)
    assert psnr(rounded, exact) > 42 > psnr(repeated, exact) + 6


@pytest.fixture
def half_text():
    """A screenshot with prose on its left and as many edges, but no text, on its right."""
    pixels, lines = Desktop(1, Size(420, 300), False, apps=["prose"]).render()
    stripes = np.zeros_like(pixels)
    stripes[:, np.arange(420) % 12 < 6] = (255, 0, 255)
    Image.fromarray(np.hstack([pixels, stripes])).save("shot.png")
    regions = [{"frame": 0, "box": line.box, "text": line.text} for line in lines]
    clip = {"video": "shot.png", "width": 840, "height": 300, "regions": regions}
    Path("shot.json").write_text(json.dumps({"version": 1, "clips": [clip]}))


def striped_share(source, **settings):
    data = Data(rendered=0, inverted=0, pool=60, patch=24, **settings)
    pool = Pool(find_originals([Path(source)]), data, "seed", CPU)
    pool.fill(60)
    return float((pool.draw(200).chroma.mean((1, 2, 3)) > 0.65).float().mean())


@pytest.mark.parametrize("source", ["shot.png", "shot.json"])
def test_text_rich_patches_come_from_an_engine_or_from_annotations(half_text, source):
    assert striped_share(source) > 0.3
    assert striped_share(source, text_rich=1) == 0
    assert len(list(Path("cache").rglob("*.json"))) == (source == "shot.png")


def test_found_text_is_cached_and_an_impossible_threshold_is_refused(half_text):
    striped_share("shot.png", text_rich=1)
    [cached] = Path("cache").rglob("*.json")
    cached.write_text(json.dumps([Box(500, 60, 800, 240)]))
    assert striped_share("shot.png", text_rich=1) > 0.9
    cached.write_text("[]")
    with pytest.raises(ScreensrError, match="text_threshold"):
        striped_share("shot.png", text_rich=1)


@pytest.fixture(scope="module")
def batch():
    pool = Pool([], Data(pool=200, text_rich=1, moving=0), "seed", CPU)
    pool.fill(200)
    return pool.draw(16)


def test_the_recogniser_reads_what_the_captions_say(batch):
    lines = Strips.of(batch.captions, only_known=True)
    strips = lines.cut(inside(batch.luma, 6))
    best = read(frozen_reader(CPU), lines.ink(strips).normalised(strips)).argmax(2)
    counts = []
    for codes, row, columns in zip(lines.codes, best, lines.columns(108, 2), strict=True):
        texts = (
            "".join(ALPHABET[c] for c in t if c) for t in (codes, row[columns].unique_consecutive())
        )
        counts.append(count_errors(*texts))
    edits, characters = np.sum(counts, 0)
    assert characters > 300
    assert edits < 0.1 * characters


@pytest.mark.parametrize("known", [True, False])
def test_the_cer_loss_prefers_legible_text_and_lets_go_where_in_doubt(batch, known):
    batch.captions[..., 3:] *= known
    blurred = torch.nn.functional.interpolate(batch.small, None, 3, "bicubic").requires_grad_()
    pair = Pair.of(blurred, batch, 1)
    loss = cer(pair)
    assert cer(pair._replace(made=pair.true)) < loss / 4
    assert cer(pair._replace(doubt=torch.full((16, 1, 36, 36), 5.0))) < loss / 50
    loss.backward()
    assert cer(Pair.of(blurred - 0.5 * blurred.grad / blurred.grad.norm(), batch, 1)) < loss


@pytest.mark.parametrize("model", ["fast", "best"])
def test_doubt_grows_with_the_damage_and_is_the_same_in_int8(model):
    lightly, badly = (screen(qp=qp)[1] for qp in (17, 37))
    doubt = open_doubt(model)
    assert doubt.map(badly).mean() > 1.5 * doubt.map(lightly).mean()
    exact = open_doubt(str(WEIGHTS / f"{model}.safetensors")).map(badly)
    assert np.abs(exact - doubt.map(badly).astype(int)).mean() < 0.04 * 255
    assert open_doubt("lanczos") is None


def test_doubt_in_the_transcript_the_page_and_the_scores(cli, bench, page):
    def doubts(qp, *options):
        clip = next((bench / "small").glob(f"0000*qp{qp}.mp4"))
        return clip, cli("transcribe", clip, "--frame", 0, *options)

    low, high = (
        np.mean([ln["doubt"] for ln in doubts(qp, "--json")[1].json["lines"]]) for qp in (17, 32)
    )
    assert 0 < low < high < 1
    clip, plain = doubts(32, "--doubt")
    assert all(0 <= float(row.split("\t")[0]) <= 1 for row in plain.out.splitlines()[1:])

    cli("compare", clip, next(bench.glob("0000*.mp4")), "--frame", 0)
    page.goto(Path("compare.html").absolute().as_uri())
    tinted = page.locator("#stage").screenshot()
    page.uncheck("#show-doubt")
    assert page.locator("#stage").screenshot() != tinted

    command = ["cer", "--annotations", bench / "annotations.json", "--qp", 32, "--json"]
    methods = cli(*command, "--model", "fast", "--model", "lanczos").json["methods"]
    assert methods["fast"]["errors_in_doubt"] > 0.2
    assert "errors_in_doubt" not in methods["lanczos"]


def test_the_measures_of_trust():
    truths = ["10 of 25", "Total 7", "none", "8"]
    row = [Reading("50 of 25", 0.95), Reading("Total 1", 0.5), Reading("none", 1), Reading("", 1)]
    assert misleading_numbers(truths, {22: row}) == 1 / 4
    random = Random(0)
    truths = ["abcd"] * 10
    row = [Reading("xxcd" if n < 4 else "abcd", random.random()) for n in range(10)]
    assert errors_in_most_doubted(truths, {22: row}, {22: [1, 1] + [0] * 8}) == 0.5
