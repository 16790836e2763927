"""Time every command and the Python API on a small and a ten times larger input, beside peers.

    python tools/benchmarks/commands.py [--seed N] [--keep FOLDER] [PATTERN]

It prints a Markdown table. PATTERN, a regular expression, chooses rows. The inputs are rendered
from the seed, so a new seed gives ones that nothing was tuned on.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from peers import HAS_ESRGAN
from timing import SCREENSR, Usage, run

SIZES = (1, 10)
FRAMES = 15
WHOLE_FRAMES = 4
"""Of the inputs that are mostly new in every frame."""
FFMPEG = "ffmpeg -v error -y"
X265 = "-c:v libx265 -preset fast -x265-params bframes=0:log-level=none:qp="
PEERS = Path(__file__).absolute().with_name("peers.py")

Timer = Callable[[int], Usage]


def command(line: str) -> Timer:
    """{n} is the size, and {frames} and {whole} are that many times the frame counts."""

    def timer(n: int) -> Usage:
        words = shlex.split(line.format(n=n, frames=n * FRAMES, whole=n * WHOLE_FRAMES))
        return run(*(SCREENSR if words[0] == "screensr" else words[:1]), *words[1:])

    return timer


def api(code: str) -> Timer:
    """Without the imports, which a program pays once."""
    setup = "import av, time; from screensr import *; t = time.perf_counter()"
    script = f"{setup}\n{code}\nprint(time.perf_counter() - t)"
    return lambda n: run(sys.executable, "-c", script.format(n=n), reports=True)


def scaled(peer: str, units: Callable[[int], int]) -> Timer:
    """A peer that is too slow to run in full: its time for one unit, times the units."""
    measured: list[Usage] = []

    def timer(n: int) -> Usage:
        measured[:] = measured or [run(sys.executable, PEERS, *peer.split(), reports=True)]
        return measured[0]._replace(seconds=measured[0].seconds * units(n))

    return timer


def server(line: str) -> Timer:
    """Until it gives its address."""

    def timer(n: int) -> Usage:
        started, words = time.perf_counter(), [*line.format(n=n).split(), "--no-browser"]
        process = subprocess.Popen(
            [*SCREENSR, *words], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert process.stdout.readline().startswith(b"http")
        taken = time.perf_counter() - started
        process.kill()
        return Usage(taken, os.wait4(process.pid, 0)[2].ru_maxrss / 1024)

    return timer


def regions(n: int) -> int:
    clips = json.loads(Path(f"shots{n}/annotations.json").read_text())["clips"]
    return sum(len(clip["regions"]) for clip in clips)


def prepare(seed: int, n: int) -> None:
    scroll = "loop=-1:1,scroll=v=12/1080"
    for line in (
        f"screensr synth -o clip{{n}} --clips 1 --frames {{frames}} --seed {seed}",
        f"screensr synth -o shots{{n}} --clips {{n}} --frames 1 --size 960x540 --seed {seed}",
        "screensr degrade clip{n} -o small{n} --qp 27",
        f"{FFMPEG} -i small{{n}}/0000_640x360_30fps_qp27.mp4 -c copy 360p{{n}}.mp4",
        f"{FFMPEG} -i clip{{n}}/0000_1920x1080_30fps.mp4 -c copy truth{{n}}.mp4",
        f"{FFMPEG} -i truth{{n}}.mp4 -vf {scroll} -frames {{whole}} 1080p{{n}}.mp4",
        f"{FFMPEG} -f lavfi -i mandelbrot=640x360,noise=alls=20:allf=t -frames {{whole}} "
        f"-pix_fmt yuv420p {X265}22 moving{{n}}.mp4",
        "screensr upscale small{n} -o plain{n} --model lanczos",
    ):
        command(line)(n)
    votes = (f"method {row % 5},{row % 7 - 3}\n" for row in range(5000 * n))
    Path(f"votes{n}.csv").write_text("method,vote\n" + "".join(votes))


def rows() -> Iterator[tuple[str, Timer]]:
    inputs = {"360p": (3, "640 360"), "1080p": (2, "1920 1080"), "moving": (3, "640 360")}
    for name, (scale, size) in inputs.items():
        source, count = f"{name}{{n}}.mp4", FRAMES if name == "360p" else WHOLE_FRAMES
        upscale = f"screensr upscale {source} -o out.mp4 --overwrite --scale {scale}"
        yield f"`upscale`, {name}", command(upscale)
        yield (
            f"`upscale_video`, {name}",
            api(f"upscale_video('{source}', 'out.mp4', scale={scale}, overwrite=True)"),
        )
        lanczos = f"-vf scale=iw*{scale}:ih*{scale}:flags=lanczos"
        yield f"*ffmpeg's Lanczos, {name}*", command(f"{FFMPEG} -i {source} {lanczos} out.mp4")
        if HAS_ESRGAN:
            yield f"*Real-ESRGAN, {name}*", scaled(f"esrgan {size}", lambda n, c=count: n * c)
    pushes = "u = Upscaler()\nfor f in av.open('360p{n}.mp4').decode(video=0): u.push(f)"
    yield "`Upscaler.push`, 360p", api(pushes)

    yield "`transcribe`", command("screensr transcribe 360p{n}.mp4")
    yield (
        "*ffmpeg and Tesseract, a frame a second*",
        command(
            f"sh -c '{FFMPEG} -i 360p{{n}}.mp4 -vf fps=1:round=up,scale=1920:1080:flags=lanczos "
            "page{n}-%d.png && ls page{n}-*.png | OMP_THREAD_LIMIT=1 xargs -P 0 -I % tesseract % -'"
        ),
    )
    cer = "screensr cer --annotations shots{n}/annotations.json shots{n} --engine "
    for engine in ("rapidocr", "tesseract"):
        yield f"`cer`, {engine}", command(cer + engine)
    yield "*pytesseract with jiwer*", scaled("tesseract shots1/annotations.json", regions)

    output = "plain{n}/0000_640x360_30fps_qp27.mp4"
    yield "`evaluate`", command("screensr evaluate --reference clip{n} plain{n} --overwrite")
    yield (
        "*FFmpeg's PSNR, SSIM and VMAF, as `evaluate`*",
        lambda n: run(
            sys.executable, PEERS, "metrics", output.format(n=n), f"truth{n}.mp4", reports=True
        ),
    )
    yield "`degrade`", command("screensr degrade clip{n} -o degraded --overwrite")
    outputs = " ".join(f"-s 640x360 -sws_flags lanczos {X265}{q} {q}.mp4" for q in (17, 22, 27, 32))
    yield "*ffmpeg, as `degrade`*", command(f"{FFMPEG} -i truth{{n}}.mp4 {outputs}")

    yield "`compare`", command(f"screensr compare 360p{{n}}.mp4 {output} --overwrite")
    yield "`synth`", command("screensr synth -o new --clips 1 --frames {frames} --overwrite")
    yield "`convert`", command("screensr convert shots{n}/annotations.json -o a.csv --overwrite")
    yield "`score`", command("screensr score --votes votes{n}.csv")
    yield "`label`", server("label truth{n}.mp4 --annotations labels.json")
    yield "`rate`", server("rate --reference clip{n} plain{n} -o rated.csv")
    Path("brief.toml").write_text("data = { pool = 2000 }")
    yield "`train`", command("screensr train brief.toml --steps {whole} -o run{n}")
    for line in ("export fast --overwrite", "demo", "models", "--help"):
        yield (
            f"`{line.split()[0]}`",
            lambda n, line=line: command(f"screensr {line}")(n) if n == 1 else None,
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pattern", nargs="?", default="")
parser.add_argument("--seed", type=int, default=2027)
parser.add_argument("--keep", type=Path, help="A folder in which the inputs stay for next time.")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    (inputs := (arguments.keep or Path(scratch, "inputs")).absolute()).mkdir(exist_ok=True)
    os.chdir(inputs)
    for size in SIZES:
        if not Path(f"votes{size}.csv").exists():
            prepare(arguments.seed, size)
    for path in inputs.iterdir():
        Path(scratch, path.name).symlink_to(path)
    os.chdir(scratch)
    print("| | Small | Ten times larger | Peak memory |\n|---|---|---|---|")
    for label, timer in rows():
        if re.search(arguments.pattern, label):
            usages = [timer(size) for size in SIZES]
            times = " | ".join(f"{usage.seconds:.2f} s" if usage else "" for usage in usages)
            peak = max(usage.megabytes for usage in usages if usage)
            print(f"| {label} | {times} | {peak:.0f} MB |", flush=True)
