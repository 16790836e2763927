"""What this machine has to offer."""

import ctypes
import logging
import math
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, require

GPU_LOCK = threading.RLock()
"""PyTorch allows one CUDA graph capture at a time in a process."""

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_worker: int | None = None

log = logging.getLogger(__name__)


def cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    if sys.platform == "linux":
        return min([len(os.sched_getaffinity(0)), *_quotas()])
    return os.cpu_count() or 1


def _quotas() -> Iterator[int]:
    """In whole cores, of this process's control group and of those above it."""
    groups = {Path()}
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            group = Path(line.split(":", 2)[2].lstrip("/"))
            groups |= {group, *group.parents}
    for group in groups:
        version_1 = [_CGROUPS / "cpu" / group / f"cpu.cfs_{n}_us" for n in ("quota", "period")]
        for files in ([_CGROUPS / group / "cpu.max"], version_1):
            with suppress(OSError, ValueError):  # No limit is written as "max", or as -1.
                quota, period = (int(word) for file in files for word in file.read_text().split())
                if quota > 0:
                    yield math.ceil(quota / period)


def set_worker(number: int) -> None:
    """Make this process take the GPU of that number, counting round where there are fewer."""
    global _worker
    _worker = number


def torch_device(device: Device) -> str:
    """Where PyTorch should run: "cpu" or, for instance, "cuda:0".

    "auto" takes a GPU only if a small convolution there agrees with the CPU's.
    """
    if device not in get_args(Device):
        raise ScreensrError(f"device {device}: choose auto, cpu or cuda")
    if device == "cuda":
        require("torch", "torch")
    if device == "cpu" or not has_cuda():
        if device == "cuda":
            raise ScreensrError("`device` cuda: PyTorch finds no CUDA device")
        return "cpu"
    import torch

    count = torch.cuda.device_count()
    name = f"cuda:{torch.cuda.current_device() if _worker is None else _worker % count}"
    if (fault := _self_test(name)) is None:
        return name
    if device == "cuda":
        raise ScreensrError(f"`device` cuda: the GPU does not work: {fault}")
    log.warning(f"Using the CPU, since the GPU does not work: {fault}")
    return "cpu"


@cache
def has_cuda() -> bool:
    """Asks the driver first, since importing torch takes seconds and hundreds of megabytes."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if driver.cuInit(0) != 0 or find_spec("torch") is None:
        return False
    try:
        import torch

        # A card that is too old for this build of PyTorch is reported by the self-test.
        with warnings.catch_warnings(action="ignore"):
            return torch.cuda.is_available() and torch.cuda.current_device() >= 0
    except Exception:  # A broken install, or a card that is full or taken, raises anything.
        return False


@cache
def _self_test(device: str) -> str | None:
    """What is wrong with the device, if anything."""
    import torch
    from torch.nn.functional import conv2d

    random = torch.Generator().manual_seed(0)
    picture, kernel = (torch.rand(8, 8, side, side, generator=random) for side in (16, 3))
    try:
        with GPU_LOCK:
            result = conv2d(picture.to(device).half(), kernel.to(device).half()).float().cpu()
    except Exception as error:  # Missing kernels and libraries have no common type.
        return str(error).strip().partition("\n")[0]
    agrees = torch.allclose(result, conv2d(picture, kernel), rtol=0.02)
    return None if agrees else "its results differ from the CPU's"
