"""Time `screensr cer` beside one call of each engine's own pipeline for each region.

    python tools/benchmarks/ocr.py [CHARACTERS]

With CHARACTERS, such as 210000, it also gives the time and memory for a set of that size.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import pytesseract
from rapidocr import RapidOCR
from timing import SCREENSR, run, seconds

from screensr.data.annotations import Annotations, load_annotations, save_annotations
from screensr.text.ocr import cut_out
from screensr.video.index import Footage

SAMPLED = 25

with tempfile.TemporaryDirectory() as folder:
    listing = Path(folder, "annotations.json")
    run(*SCREENSR, "synth", "-o", folder, "--clips", 2, "--frames", 1)
    clips = load_annotations(listing).clips
    count = sum(len(clip.regions) for clip in clips)
    engines = ("tesseract", "rapidocr")
    ours = {
        e: run(*SCREENSR, "cer", "--annotations", listing, folder, "--engine", e) for e in engines
    }
    if sys.argv[1:]:
        size = sum(len(region.text) for clip in clips for region in clip.regions)
        copies = -(-int(sys.argv[1]) // size)
        large = [clip.model_copy(update={"regions": clip.regions * copies}) for clip in clips]
        save_annotations(listing, Annotations(version=1, clips=large))
        usage = run(*SCREENSR, "cer", "--annotations", listing, folder)
        print(f"{copies * size:,} characters: {usage.seconds:.0f} s, {usage.megabytes:.0f} MB")
    crops = []
    for clip in clips:
        with Footage(clip.path(Path(folder))) as footage:
            crops += [cut_out(footage.frame(0).y, region.rectangle) for region in clip.regions]

crops = crops[:: count // SAMPLED]
peers = {
    "tesseract": lambda crop: pytesseract.image_to_string(crop, config="--psm 7"),
    "rapidocr": RapidOCR(params={"Global.log_level": "critical"}),
}
for engine, read in peers.items():
    theirs = 1000 * fmean(seconds(partial(read, crop)) for crop in crops)
    each = 1000 * ours[engine].seconds / count
    print(f"{engine}, {count} regions: {each:.1f} ms each, against {theirs:.0f} ms")
