"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

SCREENSR = [sys.executable, "-m", "screensr"]


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def run(*command: object, reports: bool = False) -> Usage:
    """A whole command's time, or the seconds that it `reports` itself, and its peak memory."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        taken = time.perf_counter() - started
        out.seek(0), messages.seek(0)
        if status:
            sys.exit(f"failed: {command}\n{messages.read().decode()}")
        return Usage(float(out.read()) if reports else taken, usage.ru_maxrss / 1024)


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
