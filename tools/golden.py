"""Rewrite the golden outputs of the tests, after a change that is meant to move them.

python tools/golden.py [NAME...]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from PIL import Image

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from helpers import SCREENSR, STORED, pictures  # noqa: E402

GOLDEN = TESTS / "end_to_end" / "golden"

cases = tomllib.loads((GOLDEN / "cases.toml").read_text())
for name in sys.argv[1:] or cases:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(STORED, folder, dirs_exist_ok=True)
        printed = subprocess.check_output([*SCREENSR, *cases[name].split()], cwd=folder, text=True)
        if name.endswith(".json"):
            (GOLDEN / name).write_text(json.dumps(json.loads(printed), indent=1) + "\n")
        else:
            last = pictures(Path(folder, printed.strip()))[-1]
            Image.fromarray(last).save(GOLDEN / name, optimize=True)
