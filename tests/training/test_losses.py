"""The character loss, and the teacher."""

from random import Random

import numpy as np
import pytest
import torch

from screensr.networks.alphabet import ALPHABET
from screensr.ocr.cer import count_errors
from screensr.training.data.augment import augment
from screensr.training.data.patches import PatchSampler
from screensr.training.data.pool import Pool
from screensr.training.data.strips import Strips
from screensr.training.losses.legibility import cer, frozen_reader, read
from screensr.training.losses.pair import Pair, inside
from screensr.training.recipe import Data
from screensr.training.teacher import Teacher

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def batch():
    pool = Pool([], PatchSampler(Data(pool=200, text_rich=1, moving=0)), "seed", CPU)
    pool.fill(200)
    return pool.draw(24)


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
    batch = batch._replace(captions=batch.captions.clone())
    batch.captions[..., 3:] *= known
    blurred = torch.nn.functional.interpolate(batch.small, None, 3, "bicubic").requires_grad_()
    pair = Pair.of(blurred, batch, 1)
    loss = cer(pair)
    assert cer(pair._replace(made=pair.true)) < loss / 4
    assert cer(pair._replace(doubt=torch.full((len(blurred), 1, 36, 36), 5.0))) < loss / 50
    loss.backward()
    assert cer(Pair.of(blurred - 0.5 * blurred.grad / blurred.grad.norm(), batch, 1)) < loss


def test_augmentation_leaves_the_cer_loss_something_to_read(batch):
    random = Random(0)
    batches = [augment(batch, ["flip", "rotate"], random, reads=True) for _ in range(20)]
    captioned = [b for b in batches if b.captions.any()]
    assert 5 < len(captioned) < 15
    assert all(torch.equal(b.luma, batch.luma) for b in captioned)


def test_a_restoring_teacher_serves_a_network_that_enlarges(batch):
    few = type(batch)(*(tensor[:4] for tensor in batch))
    plain = torch.nn.functional.interpolate(few.small[:, :1], None, 3, "bicubic")
    taught = Teacher("fast", [3], CPU)(few).luma
    assert (taught - few.luma).square().mean() < 0.6 * (plain - few.luma).square().mean()
