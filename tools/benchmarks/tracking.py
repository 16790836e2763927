"""What the change tracker saves and what it costs, on rendered clips sent through everyday routes.

python tools/benchmarks/tracking.py [--seeds 1 2 3] [--routes 360p meeting] [--cer] [--latency]

Every tenth frame is compared with the network run on the whole of it. `--latency` times
`Upscaler(realtime=True, threads=2).push` instead, one clip at a time.
"""

import argparse
import itertools
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import cv2
import numpy as np

from screensr import Upscaler
from screensr.benchmark.degradation import h264, h265
from screensr.benchmark.routes import ROUTES, Hop, Route
from screensr.core.frame import Box, Frame, Pixels
from screensr.core.machine import cores
from screensr.inference import canvas
from screensr.inference.planes import Layout, run_tile
from screensr.inference.spec import resolve
from screensr.inference.tiles import Tiler
from screensr.ocr.cer import count_errors
from screensr.ocr.engine import cut_out
from screensr.ocr.engines import open_engine
from screensr.synth.desktop import FULL_HD, Desktop
from screensr.synth.page import Line
from screensr.video.convert import crop, from_rgb, resize, to_av, to_rgb

EVERY = 10
CHOICES = ROUTES | {
    "360p": Route((Hop(1 / 3, "lanczos", h265(27)),)),
    "lecture": Route((Hop(2 / 3, "bicubic", h264(30, "veryfast")),), meeting=True),
}


class Clip(NamedTuple):
    route: Route
    received: list[Frame]
    truths: dict[int, tuple[Pixels, list[Line]]]


def make_clip(name: str, seed: int, frames: int) -> Clip:
    desktop, truths = Desktop(seed, FULL_HD, installed_fonts=False), {}

    def render(number: int, _: None) -> Frame:
        pixels, lines = desktop.render()
        frame = replace(from_rgb(pixels), time=Fraction(number, 30))
        if number % EVERY == EVERY - 1:
            truths[number] = frame.y, lines
        return frame

    steps = itertools.islice(enumerate(desktop.play()), frames)
    return Clip(CHOICES[name], list(CHOICES[name].apply(itertools.starmap(render, steps))), truths)


def score(clip: Clip, results: dict[int, Frame], cer: bool) -> str:
    screens = {
        n: resize(crop(frame, clip.route.screen(FULL_HD)), FULL_HD).y
        for n, frame in results.items()
    }
    psnr = np.mean([cv2.PSNR(screens[n], truth) for n, (truth, _) in clip.truths.items()])
    if not cer:
        return f"{psnr:.2f} dB"
    lines = [(n, line) for n, (_, lines) in clip.truths.items() for line in lines]
    readings = open_engine("tesseract", threads=1).read(
        [cut_out(screens[n], line.box) for n, line in lines]
    )
    pairs = zip(lines, readings, strict=True)
    errors, length = np.sum([count_errors(line.text, read.text) for (_, line), read in pairs], 0)
    return f"{psnr:.2f} dB, CER {errors / length:.4f}"


def measure(name: str, seed: int, options: argparse.Namespace) -> str:
    cv2.setNumThreads(1)
    clip, tiles, network_seconds = make_clip(name, seed, options.frames), [], []
    engine = resolve(options.model).load("cpu").engine_for(3)
    layout = Layout.of(engine.card, clip.received[0].size, FULL_HD)

    def counted(*arguments: object) -> object:
        started, planes = time.thread_time(), run_tile(*arguments)
        network_seconds.append(time.thread_time() - started)
        tiles.append(Tiler.of(engine.card).window(arguments[-1], layout.grid)[0].area)
        return planes

    def whole(small: Frame) -> Frame:
        source = layout.network_input(small, layout.plain(small))
        return small.with_planes(run_tile(engine, [source], Box.at(0, 0, layout.grid)))

    upscaler = Upscaler(options.model, size=FULL_HD, device="cpu", threads=1)
    started = time.process_time()
    with patch.object(canvas, "run_tile", counted):
        results = enumerate(upscaler.map(clip.received))
        tracked = {n: frame for n, frame in results if n in clip.truths}
    total, network = (
        1000 * s / options.frames for s in (time.process_time() - started, sum(network_seconds))
    )
    share = sum(tiles) * engine.card.scale**2 / options.frames / Box.at(0, 0, FULL_HD).area
    others = {"whole frames": whole, "Lanczos": partial(resize, size=FULL_HD)}
    scores = {"tracked": tracked} | {
        method: {n: enlarge(clip.received[n]) for n in tracked}
        for method, enlarge in others.items()
    }
    return (
        f"{name}, seed {seed}: computes {share:.1%}; CPU a frame {network:.1f} ms network, "
        f"{total - network:.1f} ms other; "
    ) + "; ".join(f"{method} {score(clip, f, options.cer)}" for method, f in scores.items())


def latency(name: str, seed: int, options: argparse.Namespace) -> str:
    clip, parts = make_clip(name, seed, options.frames), []
    for kind, convert in (("VideoFrame", to_av), ("RGB", to_rgb)):
        upscaler, taken = Upscaler(options.model, device="cpu", realtime=True, threads=2), []
        for frame in map(convert, clip.received):
            started = time.perf_counter()
            upscaler.push(frame)
            taken.append(1000 * (time.perf_counter() - started))
        parts.append(f"{kind} mean {np.mean(taken):.1f} ms, p99 {np.percentile(taken, 99):.1f} ms")
    return f"{name}, seed {seed}: {'; '.join(parts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    usual = ["360p", "lecture", "meeting", "sharp-1080p"]
    parser.add_argument("--routes", nargs="+", choices=CHOICES, default=usual)
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--cer", action="store_true", help="read the text with Tesseract too")
    parser.add_argument("--latency", action="store_true")
    options = parser.parse_args()
    work = partial(latency if options.latency else measure, options=options)
    names, seeds = zip(*itertools.product(options.routes, options.seeds), strict=True)
    with ProcessPoolExecutor(1 if options.latency else cores()) as pool:
        for line in pool.map(work, names, seeds):
            print(line, flush=True)


if __name__ == "__main__":
    main()
