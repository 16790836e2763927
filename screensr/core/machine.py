"""What this machine has to offer."""

import ctypes
import os
import sys
from functools import cache
from importlib.util import find_spec
from typing import get_args

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, require_torch


def cores() -> int:
    """The cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def has_cuda() -> bool:
    """Asks the driver first, since importing torch takes seconds and hundreds of megabytes."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if driver.cuInit(0) != 0 or find_spec("torch") is None:
        return False
    import torch

    return torch.cuda.is_available()


def torch_device(device: Device) -> str:
    """Where PyTorch should run: "cpu" or "cuda"."""
    if device not in get_args(Device):
        raise ScreensrError(f"device {device}: choose auto, cpu or cuda")
    if device == "cuda":
        require_torch()
        if not has_cuda():
            raise ScreensrError("--device cuda: PyTorch finds no CUDA device")
    return "cuda" if device != "cpu" and has_cuda() else "cpu"
