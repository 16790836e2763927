"""Time `screensr upscale` and `Upscaler.push` on a small clip, beside their peers.

python tools/benchmarks/upscale.py SMALL_CLIP
"""

import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import av
import numpy as np
from peers import HAS_ESRGAN, esrgan
from timing import SCREENSR, ffmpeg, run, seconds

import screensr

clip = Path(sys.argv[1])
with tempfile.TemporaryDirectory() as folder, av.open(clip) as container:
    target = Path(folder, "large.mp4")
    # Before the frames are loaded, since a child's peak memory starts from its parent's.
    _, usage, _ = sorted(
        run(*SCREENSR, "upscale", clip, "-o", target, "--overwrite") for _ in range(3)
    )
    frames = list(container.decode(video=0))
    print(f"screensr upscale: {len(frames) / usage.seconds:.1f} fps, {usage.megabytes:.0f} MB")
    for options in ("--model best", *["--correct-text"] * bool(find_spec("transformers"))):
        usage = run(*SCREENSR, "upscale", clip, "-o", target, "--overwrite", *options.split())
        print(f"{options}: {len(frames) / usage.seconds:.1f} fps, {usage.megabytes:.0f} MB")
    taken = seconds(lambda: screensr.upscale_video(clip, target, overwrite=True), 3)
    print(f"screensr.upscale_video: {len(frames) / taken:.1f} fps")
    plain = ffmpeg("-i", clip, "-vf", "scale=iw*3:ih*3:flags=lanczos", target)
    print(f"ffmpeg, Lanczos and its default encoder: {len(frames) / plain.seconds:.1f} fps")
if HAS_ESRGAN:
    print(f"Real-ESRGAN: {1 / esrgan(frames[0].width, frames[0].height):.2f} fps")

arrays = [frame.to_ndarray(format="rgb24") for frame in frames]
for kind, inputs in (("VideoFrame", frames), ("RGB", arrays)):
    for realtime in (False, True):
        upscaler = screensr.Upscaler(realtime=realtime)
        taken = [1000 * seconds(partial(upscaler.push, frame)) for frame in inputs]
        mean, p99 = np.mean(taken), np.percentile(taken, 99)
        print(f"push, {kind}, {realtime=}: mean {mean:.1f} ms, p99 {p99:.1f} ms")
