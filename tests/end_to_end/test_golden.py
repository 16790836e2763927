"""Results move only on purpose. golden/cases.toml lists them, and says how to rewrite one."""

import json
import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import pictures
from PIL import Image

GOLDEN = Path(__file__).parent / "golden"
CASES = tomllib.loads((GOLDEN / "cases.toml").read_text())

# Processors round differently, above all in int8. An error of one level in every pixel is 48 dB.
LEAST_PSNR = 48
# That rounding can change two of the clip's 423 characters. Other figures hold to 0.5%.
TOLERANCE = {"rel": 0.005, "abs": 0.005}
TIMINGS = {"latency"}


def leaves(value, path=()):
    """Each number or string of a JSON value, under its path."""
    if not isinstance(value, dict | list):
        return {} if path[-1] in TIMINGS else {"/".join(map(str, path)): value}
    items = (
        value.items() if isinstance(value, dict) else [("length", len(value)), *enumerate(value)]
    )
    return {k: v for key, item in items for k, v in leaves(item, (*path, key)).items()}


@pytest.mark.parametrize("name", [name for name in CASES if name.endswith(".png")])
def test_pixels(cli, stored, name):
    made = pictures(cli(*CASES[name].split()).out.strip())[-1]
    assert cv2.PSNR(made, np.asarray(Image.open(GOLDEN / name))) > LEAST_PSNR


@pytest.mark.parametrize("name", [name for name in CASES if name.endswith(".json")])
def test_json(cli, stored, name):
    """Keys may be added, since that breaks no reader."""
    golden = leaves(json.loads((GOLDEN / name).read_text()))
    made = leaves(cli(*CASES[name].split()).json)
    assert {key: made.get(key, "missing") for key in golden} == {
        key: pytest.approx(value, **TOLERANCE) if isinstance(value, float) else value
        for key, value in golden.items()
    }
