"""Compare the memory of a one-minute and a one-hour job, and kill a job twenty times.

    python tools/benchmarks/long_job.py SMALL_CLIP [FRAMES_A_SECOND]

The long clip is SMALL_CLIP's first two seconds and a still pause, over and over, with sound.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
from timing import SCREENSR, ffmpeg, run


def packet_times(path: str, kind: str) -> list[float]:
    with av.open(path) as container:
        packets = container.demux(getattr(container.streams, kind)[0])
        return sorted(float(p.pts * p.time_base) for p in packets if p.size)


def report(name: str, source: str, result: str) -> None:
    shift = {
        kind: max(
            abs(a - b)
            for a, b in zip(*(packet_times(p, kind) for p in (source, result)), strict=True)
        )
        for kind in ("video", "audio")
    }
    print(
        f"{name}: frames within {shift['video']:.4f} s of their times, sound {shift['audio']:.4f} s"
    )


clip, rate = Path(sys.argv[1]).absolute(), (sys.argv[2:] or ["30"])[0]
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    pause = f"-vf trim=end=2,fps={rate},tpad=stop_mode=clone:stop_duration=58"
    ffmpeg("-f lavfi -i sine=d=60:r=48000 -i", clip, *f"{pause} -preset veryfast 1.mp4".split())
    ffmpeg("-stream_loop 59 -i 1.mp4 -c copy 60.mp4")
    ffmpeg("-stream_loop 9 -i 1.mp4 -c copy 10.mp4")
    for minutes in (1, 60):
        usage = run(*SCREENSR, "upscale", f"{minutes}.mp4")
        print(f"{minutes} min: {usage.seconds:.0f} s, {usage.megabytes:.0f} MB")
    report("One hour", "60.mp4", "60_upscaled.mp4")

    command, kills, chance = [*SCREENSR, "upscale", "10.mp4", "--resume"], 0, random.Random(0)
    while kills < 20 and not Path("10_upscaled.mp4").exists():
        with subprocess.Popen(command) as process:
            time.sleep(chance.uniform(0.2, 2.5))
            process.kill()
        kills += 1
    run(*command)
    report(f"After {kills} kills", "10.mp4", "10_upscaled.mp4")
