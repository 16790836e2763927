"""Fits `CALIBRATION` in screensr/transcript/confidence.py, and shows what each `SURE` would give.

    python tools/calibrate_confidence.py [--seeds 0:12]

It transcribes rendered sheets, editors and windows over every route of benchmarks/transcripts.py.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

sys.path.insert(0, str(Path(__file__).parent / "benchmarks"))

from transcripts import ROUTES, editor, seed_range, send, sheet, windows

from screensr.transcript.confidence import CALIBRATION, kind_of, log_odds
from screensr.transcript.run import transcribe


def judged_words(screen, route, folder, model):
    """Each word's kind, the recogniser's log odds, and whether a true line there has the word."""
    place = send(screen, route, clip := folder / "screen.mkv")
    truths = [(place(line.box), line.text.split()) for line in screen.page.lines]
    for word in (word for line in transcribe(clip, model=model).lines for word in line.words):
        slope, intercept = CALIBRATION[kind := kind_of(word.text)]
        right = any(
            3 * (box & word.box).area > word.box.area and word.text in w for box, w in truths
        )
        yield kind, (log_odds(min(word.confidence, 0.99995)) - intercept) / slope, right


def fit(odds, right):
    """Logistic regression."""
    signs = np.where(right, 1, -1)
    return minimize(lambda p: np.logaddexp(0, -signs * (p[0] * odds + p[1])).mean(), [1, 0]).x


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=seed_range, default="0:12")
    parser.add_argument("--model", default="fast")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            (route, *word)
            for seed in options.seeds
            for screen in (sheet(seed), (editor, windows)[seed % 2](seed))
            for route in ROUTES
            for word in judged_words(screen, route, Path(folder), options.model)
        ]
    routes, kinds, odds, right = map(np.array, zip(*rows, strict=True))
    for kind in CALIBRATION:
        slope, intercept = fit(odds[kinds == kind], right[kinds == kind])
        print(f'"{kind}": ({slope:.3f}, {intercept:.3f}), from {np.sum(kinds == kind)} words')
        for level in (0.9, 0.95, 0.97, 0.98, 0.99):
            sure = slope * odds + intercept >= log_odds(level)
            shares = (
                f"{route} {(sure & right)[own].mean():.2f}/{(~right)[own & sure].mean():.3f}"
                for route in ROUTES
                for own in [(kinds == kind) & (routes == route)]
            )
            print(f"  SURE = {level}: right and sure/sure but wrong:", *shares, sep="  ")


if __name__ == "__main__":
    main()
