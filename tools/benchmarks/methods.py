"""Train the small architectures from scratch, alike and for equal time, and time them.

python tools/benchmarks/methods.py SCREENSHOTS MINUTES [NAME...]
"""

import sys
import tempfile
from pathlib import Path

from screensr.benchmark.cost import model_cost
from screensr.benchmark.degradation import Degradation, h265
from screensr.networks.export.float32 import export_float
from screensr.synth.desktop import Desktop
from screensr.training.loop import Run
from screensr.training.recipe import Data, Recipe
from screensr.video.convert import from_rgb

NAMES = ("itsrn", "ffcir", "cspsr", "vacv", "athena", "fsrcnn", "rt4ksr")

[small] = Degradation(h265(27)).apply([from_rgb(Desktop(0, installed_fonts=False).render()[0])])
data = Data(patch=32, pool=8000, reuse=1e9)
for name in sys.argv[3:] or NAMES:
    options = {} if name == "itsrn" else {"scale": 3}
    recipe = Recipe(
        architecture=name,
        options=options,
        data=data,
        batch=16,
        learning_rate=3e-3,
        validate_every=10**9,
    )
    with tempfile.TemporaryDirectory() as folder:
        run = Run(recipe, Path(folder), [Path(sys.argv[1])], device="cpu")
        run.train(minutes=float(sys.argv[2]))
        model = run.export()[-1]
        if model.suffix != ".onnx" and run.network.context is not None:
            export_float(run.network, 3, model := model.with_suffix(".onnx"))
        cost = model_cost(str(model), small, 3, "cpu")
    print(
        f"{name}: {cost['parameters']:,} parameters, {run.progress.step} steps, "
        f"{run.progress.history[-1]['luma_gain']:+.2f} dB, {cost['gflops']:.0f} GFLOPs, "
        f"{1000 * cost['latency']:.0f} ms from {model.suffix}",
        flush=True,
    )
