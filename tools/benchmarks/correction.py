"""What text correction does to the transcript, by kind of text, and to the redrawn video.

python tools/benchmarks/correction.py ANNOTATIONS [--model NAME] [--qp N]... [--redraw EVERY]
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from screensr import TextCorrection
from screensr.benchmark.metrics.psnr import psnr
from screensr.benchmark.outputs import open_outputs
from screensr.benchmark.protocols import PROTOCOLS
from screensr.benchmark.study import add_methods, annotated_cases
from screensr.core.choices import LANGUAGE_MODEL
from screensr.core.machine import cores
from screensr.correction.redrawing import Redrawer
from screensr.ocr.cer import count_errors
from screensr.ocr.engines import open_engine
from screensr.ocr.lines import TextLine, read_boxes
from screensr.video.convert import crop, pad, resize
from screensr.video.indexed import IndexedVideo


def kind_of(text: str) -> str:
    if len(text.split()) >= 6:
        return "six words or more"
    if 2 * sum(map(str.isdigit, text)) >= len(text):
        return "numbers"
    return "code and paths" if re.search(r"[_/\\=<>{}]|\w[.(]\w", text) else "labels"


def right_words(truth: str, reading: str) -> set[int]:
    blocks = Levenshtein.opcodes(truth.split(), reading.split())
    return {n for b in blocks if b.tag == "equal" for n in range(b.src_start, b.src_end)}


def tally(row: str, level: object, truth: str, before: TextLine, after: TextLine) -> None:
    edits, characters = count_errors(truth, before.text)
    right, kind = right_words(truth, before.text), kind_of(truth)
    numbers = [re.findall(r"\S*\d\S*", line.text) for line in (before, after)]
    for name in (kind, "all", f"{kind}, QP {level}"):
        rows.setdefault(f"{row}, {name}", Counter()).update(
            characters=characters,
            before=edits,
            after=count_errors(truth, after.text).edits,
            right=len(right),
            broken=len(right - right_words(truth, after.text)),
            numbers=numbers[0] != numbers[1],
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("annotations", type=Path)
parser.add_argument("--model", default="fast")
parser.add_argument("--language-model", default=LANGUAGE_MODEL)
parser.add_argument("--engine", help="Correct this engine's readings, not the recogniser's.")
parser.add_argument("--qp", type=int, action="append")
parser.add_argument("--redraw", type=int, help="Also redraw every n-th frame that is annotated.")
arguments = parser.parse_args()

protocol, cases = PROTOCOLS["icme-3"].with_qps(arguments.qp), annotated_cases(arguments.annotations)
add_methods(cases, [], [arguments.model], protocol)
corrector, judge = TextCorrection(arguments.language_model).open(), open_engine("tesseract")
ocr = open_engine(arguments.engine) if arguments.engine else None
rows: dict[str, Counter[str]] = {}
decibels, seen = [], 0
for case in cases:
    numbers = sorted({region.frame for region in case.regions})
    with open_outputs(case, protocol, "auto", cores(), False) as made:
        for output in case.outputs:
            seen += 1  # So that each QP redraws other frames.
            for place, restored in enumerate(made.frames(output, numbers)):
                with IndexedVideo(made.degraded(output)) as video:
                    small = video.frame(numbers[place])
                size = protocol.padded_size(case.size)
                plain = crop(resize(small, size), restored.box).y
                regions = [region for region in case.regions if region.frame == numbers[place]]
                boxes = [region.rectangle for region in regions]
                if ocr:
                    lines = read_boxes(ocr, restored.y, boxes)
                else:
                    read = corrector.recogniser.read(plain, restored.y, boxes)
                    lines = [TextLine(b, line.text, 1) for b, line in zip(boxes, read, strict=True)]
                mended = corrector.correct(restored.y, lines, plain=plain)
                for region, *pair in zip(regions, lines, mended, strict=True):
                    tally("Transcript", output.level, region.text, *pair)
                if arguments.redraw and (place + seen) % arguments.redraw == 0:
                    redrawn = crop(Redrawer(corrector)(small, pad(restored, size)), restored.box)
                    with IndexedVideo(case.source) as sharp:
                        truth = sharp.frame(numbers[place])
                    decibels.append(psnr(truth, redrawn) - psnr(truth, restored))
                    readings = (read_boxes(judge, frame.y, boxes) for frame in (restored, redrawn))
                    for region, *pair in zip(regions, *readings, strict=True):
                        tally("Video, to Tesseract", output.level, region.text, *pair)

print("| | Characters | CER before | After | Right words made wrong | Lines whose numbers differ |")
for name, c in sorted(rows.items()):
    before, after = c["before"] / c["characters"], c["after"] / c["characters"]
    rates = f"{before:.3f} | {after:.3f} ({after / max(before, 1e-9) - 1:+.1%})"
    harm = f"{c['broken']} of {c['right']:,} | {c['numbers']}"
    print(f"| {name} | {c['characters']:,} | {rates} | {harm} |")
if decibels:
    print(f"{len(decibels)} frames: {fmean(decibels):+.3f} dB, at worst {min(decibels):+.3f}")
