"""The data and the tasks of the recogniser and of redraw."""

from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from PIL import Image

from screensr.core.frame import Box, Size
from screensr.networks.checkpoint import Description, save_checkpoint
from screensr.networks.export.lines import export_line_network
from screensr.networks.recogniser import Recogniser
from screensr.networks.redraw import Redraw
from screensr.ocr import recogniser as shipped
from screensr.ocr.ctc import best_path
from screensr.synth.fonts import font_book
from screensr.synth.glyphs import Pen
from screensr.synth.page import Page
from screensr.training.data.line_strips import LineStrips, best_paths
from screensr.training.data.lines import LineSampler
from screensr.training.data.real_lines import find_lines
from screensr.training.data.sources import Original
from screensr.training.recipe import Data, Mixture, load_recipe
from screensr.training.tasks import task_for

SAMPLER = LineSampler(Data(degradations=[Mixture(shrink=(1.5, 2), codecs=["jpeg"], qp=(10, 20))]))
SMALL = {"channels": 32, "blocks": 1, "features": 8}


@pytest.fixture(scope="module")
def rendered():
    return SAMPLER(None, Random(1))[0]


def screenshot():
    page, pen = (
        Page(Size(600, 90), (250,) * 3),
        Pen(font_book(False)["sans"][0].regular, 14, "light"),
    )
    page.write(20, 10, [("Open the quarterly report", (0, 0, 0))], pen, "")
    page.write(20, 50, [("and then send a copy of it to everybody " * 2, (0, 0, 0))], pen, "")
    page.draw.line([0, 40, 600, 40], (0, 0, 0))
    return page


def test_a_rendered_patch_shows_its_label_at_its_centres(rendered):
    reader, offsets = shipped.Recogniser(), []
    samples = list(zip(*rendered, strict=True))[::5]
    for luma, _, _, _, box, _, codes, centres in samples:
        [line] = reader.read(luma[0], luma[0], [Box(*box.tolist())])
        found, starts, stops = (field[1:-1] for field in best_path(line.log_probs))
        if found.tolist() == codes[codes > 0].tolist():
            offsets.append(
                (line.columns[starts] + line.columns[stops - 1]) / 2 - centres[codes > 0]
            )
    assert len(offsets) > 0.6 * len(samples)
    assert np.abs(np.concatenate(offsets)).mean() < 1.2


def test_real_lines_are_found_without_ocr():
    page = screenshot()
    boxes = find_lines(np.asarray(page.image))
    assert np.array(boxes) == pytest.approx(np.array([line.box for line in page.lines]), abs=3)


def test_the_exported_recogniser_reads_a_page_as_training_reads_a_patch(rendered):
    network = Recogniser(**SMALL).requires_grad_(False)
    export_line_network(network, Path("model.onnx"))
    batch = SAMPLER.batch([torch.from_numpy(field[::10]) for field in rendered])
    strips = LineStrips.around(batch.boxes, jitter=False)
    log_probs = network(strips.cut(batch.sharp).expand(-1, 2, -1, -1), strips.inside)
    paths, reader = best_paths(log_probs, strips), shipped.Recogniser(1, Path("model.onnx"))
    life_size = (strips.down[:, 0] == 1).nonzero()[:, 0].tolist()
    assert life_size
    for n in life_size:
        page = rendered[3][::10][n, 0]
        [line] = reader.read(page, page, [Box(*batch.boxes[n].tolist())])
        own = log_probs[n, : len(line.log_probs) - 2].numpy()
        assert np.abs(line.log_probs[1:-1] - own).mean() < 0.02
        codes = best_path(own)[0][:64]
        assert paths.codes[n, : len(codes)].tolist() == codes.tolist()


@pytest.mark.parametrize(("name", "kind"), [("recogniser", Recogniser), ("redraw", Redraw)])
def test_the_loss_falls_on_rendered_and_real_lines(name, kind, rendered):
    torch.manual_seed(0)
    screenshot().image.save("real.png")
    Image.new("RGB", (64, 64)).save("blank.png")
    assert SAMPLER(Original(Path("blank.png")), Random(0)) == []
    real = SAMPLER(Original(Path("real.png")), Random(0))[0]
    rows = (np.concatenate([a[:2], b[:1]]) for a, b in zip(rendered, real, strict=True))
    batch = SAMPLER.batch([torch.from_numpy(field) for field in rows])
    assert batch.known.tolist() == [True, True, False]
    save_checkpoint(Path("labeller"), Recogniser(**SMALL), Description("recogniser", SMALL))
    recipe = load_recipe(name).model_copy(update={"labeller": "labeller"})
    task = task_for(kind(**SMALL), recipe, torch.device("cpu"))
    optimiser, losses = torch.optim.Adam(task.parameters(), 2e-3), []
    for _ in range(4):
        torch.manual_seed(0)
        optimiser.zero_grad()
        (loss := task(batch, 0.5)).backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0]
