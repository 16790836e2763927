"""Resolving a model, and loading it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from screensr import ScreensrError
from screensr.inference import backend, catalog, torch_engine
from screensr.inference.spec import ModelSpec, resolve


def test_names_and_files_resolve(stored):
    assert resolve("lanczos").is_interpolation
    assert resolve("lanczos").card(3) is None
    assert resolve("collabora").corrects_text
    assert not resolve("best").corrects_text
    assert resolve("collabora").digest() == resolve("best").digest() != resolve("fast").digest()
    spec = resolve(Path("run/model-x3.onnx"))
    assert (spec.name, spec.warm_up, spec.card(2).scale) == ("model-x3", 0, 3)
    assert resolve(spec) is spec


@pytest.mark.parametrize(
    ("model", "words"),
    [("quick", "choose fast, best"), ("gone.onnx", "no such model"), ("rrdb", "no trained")],
)
def test_what_is_no_model_is_refused(model, words):
    with pytest.raises(ScreensrError, match=words):
        resolve(model)


def test_warm_up_frames_come_before_each_wanted_one():
    class Remembering(ModelSpec):
        warm_up = 2

    assert Remembering("x").frames_needed([9, 1, 5]) == [0, 1, 3, 4, 5, 7, 8, 9]


def test_a_shipped_model_is_whatever_files_it_has(stored, monkeypatch):
    monkeypatch.setattr(catalog, "WEIGHTS", Path())
    for name in ("fast-x2.onnx", "fast-x3.onnx", "fast-doubt.onnx"):
        shutil.copy("run/model-x3.onnx", name)
    assert [catalog.scale_of(path) for path in catalog.shipped_onnx("fast")] == [2, 3]
    Path("fast.onnx").touch()
    assert catalog.shipped_onnx("fast") == (Path("fast.onnx"),)


@pytest.fixture
def load_on_gpu(stored, monkeypatch):
    """Loads the stored model as if a GPU had passed its test."""
    monkeypatch.setattr(backend, "torch_device", lambda d: "cpu" if d == "cpu" else "cuda:0")
    files = [Path("run/model-x3.onnx")], Path("run/model.safetensors")
    return lambda device: backend.Backend(*files, device).engine_for(3)


def test_auto_takes_the_cpu_if_a_package_is_missing(load_on_gpu, monkeypatch):
    monkeypatch.setattr("screensr.core.errors.find_spec", lambda name: None)
    assert not load_on_gpu("auto").on_gpu
    with pytest.raises(ScreensrError, match="this needs torch"):
        load_on_gpu("cuda")


def test_auto_goes_on_with_the_cpu_when_the_gpu_fails(load_on_gpu, monkeypatch, caplog):
    class Full:
        on_gpu = True

        def __init__(self, network, scale, device):
            self.card = network.card(scale)

        def run(self, tile):
            raise ScreensrError("the GPU failed: CUDA out of memory")

    monkeypatch.setattr(torch_engine, "TorchEngine", Full)
    tile = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    engine = load_on_gpu("auto")
    np.testing.assert_equal(engine.run(tile), load_on_gpu("cpu").run(tile))
    assert not engine.on_gpu
    assert "out of memory" in caplog.text
    with pytest.raises(ScreensrError, match="out of memory"):
        load_on_gpu("cuda").run(tile)
