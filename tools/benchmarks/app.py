"""Time the app's previews, and compare its estimate with the job that follows.

python tools/benchmarks/app.py RECORDING [MODEL]

The times are the server's: from the request for a moment until both pictures are ready to send.
"""

import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from screensr.web.app.estimate import estimate_seconds
from screensr.web.app.preview import Preview
from screensr.web.app.queue import restore
from screensr.web.app.settings import Settings
from screensr.web.server import bitmap_response

source, settings = Path(sys.argv[1]), Settings(model=[*sys.argv[2:], "fast"][0])
preview = Preview(source)


def show(number: int) -> float:
    started = time.perf_counter()
    for layer in (preview.before, preview.after):
        bitmap_response(layer(number, settings))
    return time.perf_counter() - started


print(f"{preview.size} to {preview.output_size(settings)}: the first moment in {show(0):.2f} s")
jumps = [show(number) for number in random.Random(0).choices(range(len(preview.index)), k=10)]
print(f"A jump: median {median(jumps):.2f} s, worst {max(jumps):.2f} s")
estimate, started = estimate_seconds(preview, settings), time.perf_counter()
with tempfile.TemporaryDirectory() as folder:
    restore(source, Path(folder), settings, lambda done, total: None)
print(f"Restoring: estimated {estimate:.1f} s, took {time.perf_counter() - started:.1f} s")
