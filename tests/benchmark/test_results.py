"""What release 0.3.0 stored still opens, and the same input still gives its figures.

The files in stored-0.3.0 were written by that release (commit 83bc4bb).
"""

import csv
import json
from pathlib import Path

import pytest

from screensr.benchmark.results import Results

STORED = Path(__file__).with_name("stored-0.3.0")
STUDY = ["--annotations", STORED / "annotations.json", "--engine", "tesseract"]
STUDY += "--qp 22 --qp 32 --model lanczos --model bicubic --model bilinear".split()


def stored(name):
    return json.loads((STORED / name).read_text())


def leaves(value, path=()):
    """Each number, text or null under its keys, without the timings."""
    if not isinstance(value, dict | list) or not value:
        return {} if "latency" in path else {str(path): str(value) if value in ({}, []) else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in leaves(item, (*path, key)).items()}


def cells(path):
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    return leaves([[float(c) if c[-1:].isdigit() else c for c in row[:-1]] for row in rows])


def test_stored_results_open_whole():
    assert Results.load(STORED / "results.json").to_dict() == stored("results.json")


def test_evaluate_gives_the_stored_figures(cli):
    found = cli("evaluate", *STUDY, "--votes", STORED / "votes.csv", "--json").json
    # SSIM is summed in single precision, whose rounding a BD-BR or a correlation magnifies.
    assert leaves(found) == {
        key: pytest.approx(
            value, rel=1e-3 if key.endswith(("'ssim')", "'ssim', 'pearson')")) else 1e-6
        )
        if isinstance(value, float)
        else value
        for key, value in leaves(stored("results.json")).items()
    }
    assert cells(Path("evaluation/results.csv")) == pytest.approx(cells(STORED / "results.csv"))
