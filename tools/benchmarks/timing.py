"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

SCREENSR = [sys.executable, "-m", "screensr"]


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def run(*command: object) -> Usage:
    """A whole command's time and peak memory."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return Usage(time.perf_counter() - started, usage.ru_maxrss / 1024)


def ffmpeg(options: str, *rest: object) -> Usage:
    return run("ffmpeg", "-v", "error", "-y", *options.split(), *rest)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    taken = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return median(taken)
