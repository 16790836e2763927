"""The time and memory of transcribing a 720p lecture, beside ffmpeg with Tesseract.

    python tools/benchmarks/lecture.py FOLDER [--minutes 10] [--slides 20] [--no-peer]

The lecture has a camera in its corner and a pointer that moves now and then.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import numpy as np

from screensr.core.frame import Size
from screensr.core.machine import cores
from screensr.synth.apps import picture
from screensr.synth.fonts import font_book
from screensr.synth.glyphs import Pen
from screensr.synth.page import Page
from screensr.synth.words import Words
from screensr.video.convert import from_rgb, resize

SIZE, CAMERA = Size(1280, 720), Size(256, 144)


def slide(words, number):
    page, family = Page(Size(1920, 1080), (255, 255, 255)), font_book(False)["sans"][0]
    title, body = Pen(family.bold, 60, "light"), Pen(family.regular, 34, "light")
    page.write(100, 70, [(words.label(), (20, 50, 120))], title, "label")
    for row in range(words.random.randint(4, 7)):
        text = " ".join([*words.sentence().split()[:7], words.number()])
        page.write(130, 230 + 80 * row, [(f"• {text}", (30, 30, 30))], body, "prose")
    footer = Pen(family.regular, 20, "light")
    page.write(100, 1020, [(f"Spring term, page {number + 1}", (90, 90, 90))], footer, "label")
    return resize(from_rgb(np.asarray(page.image)), SIZE)


def write_lecture(path, seconds, slides, rate):
    words, noise = Words(Random(0)), np.random.default_rng(0)
    portrait = np.asarray(picture(Size(320, 200), words).convert("L")).clip(24, 224)
    grain = noise.integers(0, 7, (8, *CAMERA[::-1]), np.uint8)
    command = f"ffmpeg -v error -y -f rawvideo -pix_fmt yuv420p -s {SIZE} -r {rate} -i -"
    command += " -c:v libx264 -preset veryfast -qp 30 -bf 0 -sc_threshold 0"
    with subprocess.Popen([*command.split(), path], stdin=subprocess.PIPE) as encoder:
        for number in range(slides):
            frame = slide(words, number)
            chroma = frame.u.tobytes() + frame.v.tobytes()
            for step in range(seconds * rate // slides):
                luma, now = frame.y.copy(), step / rate + number * seconds / slides
                x, y = round(32 + 20 * math.sin(1.3 * now)), round(28 + 12 * math.sin(2.1 * now))
                view = portrait[y : y + CAMERA.height, x : x + CAMERA.width]
                luma[-CAMERA.height :, -CAMERA.width :] = view + grain[step % 8]
                moved = now // 10 * 4 + min(now % 10, 4)
                x, y = round(560 + 400 * math.sin(moved)), round(330 + 200 * math.sin(0.7 * moved))
                luma[y : y + 16, x : x + 11][np.tri(16, 11, dtype=bool)] = 16
                encoder.stdin.write(luma.tobytes() + chroma)


def measure(name, command):
    started = time.perf_counter()
    usage = os.wait4(subprocess.Popen(command, shell=True).pid, 0)[2]
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{name}: {time.perf_counter() - started:.1f} s, {cpu:.1f} CPU s, {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--slides", type=int, default=20)
    parser.add_argument("--rate", type=int, default=30)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    (options.folder / "frames").mkdir(parents=True, exist_ok=True)
    os.chdir(options.folder)
    if not Path(clip := f"lecture-{options.minutes:g}.mp4").exists():
        write_lecture(clip, round(60 * options.minutes), options.slides, options.rate)
    measure("screensr", f"{sys.executable} -m screensr transcribe {clip} -o out.json --overwrite")
    found = json.loads(Path("out.json").read_text("utf-8"))
    print(f"{len(found['slides'])} slides and {len(found['lines'])} lines")
    if not options.no_peer:
        frames = f"ffmpeg -v error -y -i {clip} -vf fps=1 -pix_fmt gray frames/%05d.pgm"
        read = f"OMP_THREAD_LIMIT=1 xargs -P {cores()} -I@ tesseract @ - >/dev/null 2>&1"
        measure("ffmpeg and Tesseract", f"{frames} && ls frames/*.pgm | {read}; rm frames/*.pgm")


if __name__ == "__main__":
    main()
