"""Where patches come from, and what is done to them."""

import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from helpers import psnr, screen
from PIL import Image

from screensr import ScreensrError
from screensr.core.frame import Box, Size
from screensr.synth.desktop import Desktop
from screensr.training.data.degrading import degrade
from screensr.training.data.patches import PatchSampler, plainly_enlarged
from screensr.training.data.pool import Pool
from screensr.training.data.sources import Shot, find_originals, split_originals
from screensr.training.recipe import Data, Mixture, load_recipe
from screensr.video.convert import from_rgb, resize

CPU = torch.device("cpu")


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
    pool = Pool(find_originals([Path(source)]), PatchSampler(data), "seed", CPU)
    pool.fill(60)
    return float((pool.draw(200, renew=False).chroma.mean((1, 2, 3)) > 0.65).float().mean())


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


@pytest.mark.parametrize("seed", range(12))
def test_each_everyday_degradation_lines_up_with_its_target(seed):
    recipe, random = load_recipe("blind"), Random(seed)
    mixture = recipe.data.degradations[seed].model_copy(update={"qp": (16, 20), "inset": seed % 2})
    pixels, lines = Desktop(seed, Size(420, 240), False, apps=["prose"]).render()
    sample = degrade(Shot([from_rgb(pixels)], None, lines), mixture, Data(), random, 96)
    sample = plainly_enlarged(sample, 3, random)
    [plain], sharp = sample.frames, sample.sharp
    assert plain.size == sharp.size == sharp.size.rounded_up(6)
    scores = {
        (x, y): psnr(np.roll(plain.y, (y, x), (0, 1)), sharp.y)
        for x in (-1, 0, 1)
        for y in (-1, 0, 1)
    }
    assert max(scores, key=scores.get) == (0, 0)
    inside = [line for line in sample.lines if sharp.box.holds(line.box)]
    assert inside
    assert all(np.ptp(sharp.y[line.box.slices]) > 40 for line in inside)


def test_a_camera_tile_is_to_come_out_as_it_goes_in():
    shot, random = Shot([screen()[0]]), Random(0)
    sample = degrade(shot, Mixture(), Data(cameras=1), random, 96)
    enlarged = plainly_enlarged(sample, 3, random)
    same = enlarged.frames[0].y == enlarged.sharp.y
    assert all(same[box.slices].all() for box in sample.cameras)
    assert sample.cameras
    assert not same.all()
