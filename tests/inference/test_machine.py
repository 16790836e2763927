"""Choosing cores and devices. Real GPUs are in test_cuda.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from screensr import ScreensrError, Upscaler
from screensr.core import machine


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "150000 100000"}, 2),
        ({"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_cores_keep_to_a_containers_quota(files, expected, monkeypatch):
    for name, text in {"own": "0::/pod/app", **files}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_CGROUPS", Path())
    monkeypatch.setattr(machine, "_OWN_CGROUPS", Path("own"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(16)))
    assert machine.cores() == expected


@pytest.fixture
def three_cards(monkeypatch):
    monkeypatch.setattr(machine, "has_cuda", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 2)
    monkeypatch.setattr(machine, "_worker", None)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a GPU that does not work")
def test_a_card_that_fails_its_test_is_left_alone(three_cards, caplog):
    assert machine.torch_device("auto") == "cpu"
    assert "Using the CPU" in caplog.text
    with pytest.raises(ScreensrError, match="the GPU does not work"):
        Upscaler(device="cuda")


def test_each_worker_takes_its_own_card(three_cards, monkeypatch):
    monkeypatch.setattr(machine, "_self_test", lambda device: None)
    assert machine.torch_device("auto") == "cuda:2"
    for worker, card in enumerate([0, 1, 2, 0]):
        machine.set_worker(worker)
        assert machine.torch_device("auto") == f"cuda:{card}"
    assert machine.torch_device("cpu") == "cpu"


def test_the_self_test_passes_where_half_precision_works():
    assert machine._self_test("cpu") is None


def test_loading_onnx_runtime_leaves_the_environment_as_it_was():
    script = (
        "import os; before = dict(os.environ); import screensr.core.ort;"
        "assert dict(os.environ) == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
