"""Write the demo clip, the README's picture, the JSON Schema and the benchmark's annotations."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from screensr import Upscaler
from screensr.annotations.file import Annotations, save_annotations
from screensr.benchmark.degradation import degrade_to_files
from screensr.benchmark.protocols import PROTOCOLS
from screensr.cli.demo import SAMPLE
from screensr.core.frame import Box
from screensr.synth.clips import render_clip
from screensr.synth.desktop import Desktop
from screensr.video.convert import crop, to_rgb
from screensr.video.images import Screenshot, write_image
from screensr.video.indexed import IndexedVideo

ROOT = Path(__file__).parents[1]
ANNOTATIONS = ROOT / "annotations"
SHOWN = Box(380, 30, 940, 390)
DEMO_SEED, DEMO_FRAMES = 0, 90

with tempfile.TemporaryDirectory() as folder:
    truth = Path(folder, "demo.mp4")
    clip = render_clip(Desktop(DEMO_SEED), truth, DEMO_FRAMES)
    clip.regions = [region for region in clip.regions if region.frame == DEMO_FRAMES - 1]
    save_annotations(SAMPLE / "demo.json", Annotations(version=1, clips=[clip]))
    with IndexedVideo(truth) as footage:
        degrade_to_files(footage, {SAMPLE / "demo_qp22.mp4": PROTOCOLS["icme-3"].degradation(22)})

    with IndexedVideo(SAMPLE / "demo_qp22.mp4") as footage:
        small = footage.frame(DEMO_FRAMES - 1)
    halves = [to_rgb(crop(Upscaler(model).push(small), SHOWN)) for model in ("lanczos", "fast")]
    gap = np.full((SHOWN.size.height, 12, 3), 128, np.uint8)
    picture = Screenshot(np.hstack([halves[0], gap, halves[1]]))
    write_image(ROOT / "docs" / "images" / "before-after.png", picture)

    schema = json.dumps(Annotations.model_json_schema(), indent=1)
    (ANNOTATIONS / "schema.json").write_text(schema + "\n")
    subprocess.run([sys.executable, "-m", "screensr", "synth", "-o", folder], check=True)
    shutil.copy(Path(folder, "annotations.json"), ANNOTATIONS / "benchmark.json")
