"""Render the bundled demo clip, and write the annotation schema and the benchmark's annotations."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from screensr.cli.demo import SAMPLE
from screensr.data.annotations import Annotations, save_annotations
from screensr.data.degradation import degrade_to_files
from screensr.data.protocols import PROTOCOLS
from screensr.data.synth.clips import render_clip
from screensr.data.synth.desktop import Desktop
from screensr.video.index import Footage

ANNOTATIONS = Path(__file__).parents[1] / "annotations"
DEMO_SEED, DEMO_FRAMES = 0, 90

with tempfile.TemporaryDirectory() as folder:
    truth = Path(folder, "demo.mp4")
    clip = render_clip(Desktop(DEMO_SEED), truth, DEMO_FRAMES)
    clip.regions = [region for region in clip.regions if region.frame == DEMO_FRAMES - 1]
    save_annotations(SAMPLE / "demo.json", Annotations(version=1, clips=[clip]))
    with Footage(truth) as footage:
        degrade_to_files(footage, {SAMPLE / "demo_qp22.mp4": PROTOCOLS["icme-3"].degradation(22)})

    ANNOTATIONS.mkdir(exist_ok=True)
    schema = json.dumps(Annotations.model_json_schema(), indent=1)
    (ANNOTATIONS / "schema.json").write_text(schema + "\n")
    subprocess.run([sys.executable, "-m", "screensr", "synth", "-o", folder], check=True)
    shutil.copy(Path(folder, "annotations.json"), ANNOTATIONS / "benchmark.json")
