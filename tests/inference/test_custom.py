"""A user's own model."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from screensr import ScreensrError, Upscaler
from screensr.inference.spec import resolve


def grey(level, shape=(6, 8)):
    return np.full((*shape, 3), level, np.uint8)


class Counting:
    """Doubles a frame, and brightens it by 20 for each frame that came before."""

    def __init__(self):
        self.seen = -1

    def __call__(self, frame):
        self.seen += 1
        return frame.repeat(2, 0).repeat(2, 1) + 20 * self.seen


class Recurrent(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.last = None

    def forward(self, small):
        before, self.last = small if self.last is None else self.last, small
        return torch.nn.functional.interpolate((small + before) / 2, scale_factor=4)


def levels(upscaler, inputs):
    return pytest.approx([int(upscaler.push(grey(level))[0, 0, 0]) for level in inputs], abs=1)


def test_it_gets_every_frame_in_order_and_starts_afresh_for_each_stream():
    upscaler = Upscaler(Counting, scale=2)
    assert levels(upscaler, [50, 50, 50]) == [50, 70, 90]
    assert levels(Upscaler(Counting), [50]) == [50]
    upscaler.reset()
    assert levels(upscaler, [50, 50]) == [50, 70]
    assert upscaler.spec.warm_up is None
    assert upscaler.spec.frames_needed([1, 3]) == [0, 1, 2, 3]


def test_a_module_is_taken_as_it_is_and_keeps_its_own_state():
    module = Recurrent()
    for model in (module, module, Recurrent):
        assert levels(Upscaler(model, scale=4), [0, 200, 200]) == [0, 100, 200]
    assert module.last is None
    assert module.training


def test_its_result_is_brought_to_the_size_asked_for():
    assert Upscaler(Counting, size=(24, 18)).push(grey(9)).shape == (18, 24, 3)


def test_an_import_path_is_found_in_the_working_folder(monkeypatch):
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    Path("my_package").mkdir()
    Path("my_package/negative.py").write_text("def make():\n    return lambda f: 255 - f\n")
    spec = pickle.loads(pickle.dumps(resolve("my_package.negative:make")))
    assert spec.name == "make"
    assert levels(Upscaler(spec, scale=1), [55]) == [200]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (object(), "not object"),
        ("no_such_module:Model", "No module named 'no_such_module'"),
        ("json:nothing", "no attribute 'nothing'"),
        ("math:pi", "not a class or a function"),
        (lambda: 3, "not int"),
        (lambda frame: frame, "missing 1 required"),
        (lambda: lambda frame: frame / 255, "uint8"),
        (lambda: lambda frame: frame[::2], "less than the 8x6"),
        (lambda: lambda frame: 1 / 0, "ZeroDivisionError"),
        (torch.nn.Flatten, "shape"),
    ],
)
def test_a_bad_model_gets_one_line(model, words):
    with pytest.raises(ScreensrError, match=words) as raised:
        Upscaler(model).push(grey(0))
    assert "\n" not in str(raised.value)
