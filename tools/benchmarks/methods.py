"""Score models on panned photographs by the ICIP 2024 protocol, and print a Markdown table.

python tools/benchmarks/methods.py PHOTOGRAPHS SCALE EVERY MODEL...

PHOTOGRAPHS is the test folder of tools/photographs.py. Every EVERY-th of a clip's 30 frames is
scored. A MODEL is a shipped model's name, or the folder of a training run.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

import screensr
from screensr.video.convert import from_rgb, resize
from screensr.video.encoding import output_encoding
from screensr.video.writer import Track, write_video

WIDTH, HEIGHT, FRAMES = 1920, 960, 30
RIGHT, DOWN = 5, 1  # Pixels a frame: never a whole number once the clip is shrunk.


def write_pan(photograph: Path, target: Path) -> None:
    pixels = np.asarray(Image.open(photograph).convert("RGB"))
    top, left = (pixels.shape[0] - HEIGHT) // 2, (pixels.shape[1] - WIDTH) // 4
    views = (pixels[top + DOWN * n :, left + RIGHT * n :][:HEIGHT, :WIDTH] for n in range(FRAMES))
    frames = (
        replace(resize(frame, frame.size), time=Fraction(n, FRAMES))
        for n, frame in enumerate(from_rgb(np.ascontiguousarray(view)) for view in views)
    )
    track = Track(Fraction(1, FRAMES), Fraction(FRAMES))
    write_video(target, frames, output_encoding(lossless=True, speed="fastest"), track)


def quickest_form(model: str, scale: int, folder: Path) -> str:
    """A run's model as ONNX where it can be exported, in a file named after the run."""
    if not (checkpoint := Path(model, "model.safetensors")).is_file():
        return model
    from screensr.networks.checkpoint import load_network
    from screensr.networks.export.float32 import export_float

    network, stem = load_network(checkpoint), folder / Path(model).name
    if network.context is None:
        return str(shutil.copy(checkpoint, f"{stem}.safetensors"))
    export_float(network, scale, Path(f"{stem}.onnx"))
    return f"{stem}.onnx"


def main(photographs: Path, scale: int, every: int, models: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for photograph in photographs.iterdir():
            write_pan(photograph, folder / f"{photograph.stem}.mp4")
        results = screensr.evaluate(
            references=sorted(folder.glob("*.mp4")),
            models=["bicubic", "lanczos", *(quickest_form(m, scale, folder) for m in models)],
            protocol=f"icip-x{scale}",
            metrics=["ws-psnr"],
            every=every,
            device="cpu",
            processes=None,
        )
    print("| Model | WS-PSNR | At each bit rate | BD-BR | GFLOPs | Time | Q |\n" + "|---" * 7 + "|")
    for model, result in results.methods.items():
        psnr, saving = result.metrics["ws-psnr"], result.bd_br.get("ws-psnr")
        cells = [
            f"`{model}`",
            f"{psnr.mean:.2f} dB",
            ", ".join(f"{value:.2f}" for value in psnr.per_qp.values()),
            "" if saving is None else f"{saving:+.0f}%",
            f"{result.cost.gflops or 0:.1f}",
            f"{1000 * result.cost.latency:.0f} ms",
            f"{result.q:.1f}",
        ]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
