"""What text correction does to the transcript, by kind of text, and to the redrawn video.

python tools/benchmarks/correction.py ANNOTATIONS [--model NAME] [--qp N]... [--redraw EVERY]
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from screensr import TextCorrection, Upscaler
from screensr.benchmark.metrics.psnr import psnr
from screensr.benchmark.outputs import open_renditions
from screensr.benchmark.protocols import PROTOCOLS
from screensr.benchmark.study import add_methods, annotated_cases
from screensr.core.choices import LANGUAGE_MODEL
from screensr.core.machine import cores
from screensr.correction.screen import read_boxes
from screensr.ocr.cer import count_errors
from screensr.ocr.engines import open_engine
from screensr.video.convert import crop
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


def tally(row: str, truth: str, before: str, after: str) -> None:
    edits, characters = count_errors(truth, before)
    counts = rows.setdefault(row, Counter())
    counts.update(characters=characters, before=edits, after=count_errors(truth, after).edits)
    right = right_words(truth, before)
    counts.update(right=len(right), broken=len(right - right_words(truth, after)))
    counts.update(numbers=re.findall(r"\S*\d\S*", before) != re.findall(r"\S*\d\S*", after))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("annotations", type=Path)
parser.add_argument("--model", default="fast")
parser.add_argument("--language-model", default=LANGUAGE_MODEL)
parser.add_argument("--qp", type=int, action="append")
parser.add_argument("--redraw", type=int, help="Also redraw every n-th frame that is annotated.")
arguments = parser.parse_args()

protocol, cases = PROTOCOLS["icme-3"].with_qps(arguments.qp), annotated_cases(arguments.annotations)
add_methods(cases, [], [arguments.model], protocol)
settings = TextCorrection(arguments.language_model)
corrector, ocr, judge = settings.open(), open_engine("rapidocr"), open_engine("tesseract")
rows: dict[str, Counter[str]] = {}
decibels, seen = [], 0
for case in cases:
    numbers = sorted({region.frame for region in case.regions})
    with (
        open_renditions(case, protocol, "auto", cores(), False) as made,
        IndexedVideo(case.source) as sharp,
    ):
        for output in case.outputs:
            seen += 1  # So that each QP redraws other frames.
            for place, plain in enumerate(made.frames(output, numbers)):
                regions = [region for region in case.regions if region.frame == numbers[place]]
                boxes = [region.rectangle for region in regions]
                lines = read_boxes(ocr, plain.y, boxes)
                for region, *pair in zip(
                    regions, lines, corrector.correct(plain.y, lines), strict=True
                ):
                    names = [kind_of(region.text), "all"]
                    names += [f"six words or more, QP {output.level}"] * ("six" in names[0])
                    for name in names:
                        tally(f"Transcript, {name}", region.text, *(line.text for line in pair))
                if arguments.redraw and (place + seen) % arguments.redraw == 0:
                    with IndexedVideo(made.stream(output)) as small:
                        upscaler = Upscaler(arguments.model, correct_text=settings)
                        redrawn = crop(upscaler.push(small.frame(numbers[place])), plain.box)
                    truth = sharp.frame(numbers[place])
                    decibels.append(psnr(truth, redrawn) - psnr(truth, plain))
                    readings = (read_boxes(judge, frame.y, boxes) for frame in (plain, redrawn))
                    for region, *pair in zip(regions, *readings, strict=True):
                        tally("Video, to Tesseract", region.text, *(line.text for line in pair))

print("| | Characters | CER before | After | Right words made wrong | Lines whose numbers differ |")
for name, c in sorted(rows.items()):
    before, after = c["before"] / c["characters"], c["after"] / c["characters"]
    rates = f"{before:.3f} | {after:.3f} ({after / max(before, 1e-9) - 1:+.1%})"
    harm = f"{c['broken']} of {c['right']:,} | {c['numbers']}"
    print(f"| {name} | {c['characters']:,} | {rates} | {harm} |")
if decibels:
    print(f"{len(decibels)} frames: {fmean(decibels):+.3f} dB, at worst {min(decibels):+.3f}")
