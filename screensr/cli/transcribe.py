from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import (
    DeviceOption,
    EngineOption,
    JsonOption,
    LanguageOption,
    ModelOption,
)
from screensr.cli.console import print_json, printable, progress_bar


def transcribe(
    source: Annotated[Path, Argument(metavar="IN", help="A recording or a screenshot.")],
    frames: Annotated[
        list[int] | None, Option("--frame", min=0, help="Read all of this frame; repeatable.")
    ] = None,
    every: Annotated[float, Option(min=0, max=10**6, help="Seconds between looks.")] = 1.0,
    model: ModelOption = "fast",
    scale: Annotated[float | None, Option(help="From 1 to 8. [default: 3, up to 4K]")] = None,
    engine: EngineOption = "rapidocr",
    language: LanguageOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Enlarge a recording and print its text, each line when it appears.

    \b
    screensr transcribe talk.mp4
    screensr transcribe talk.mp4 --frame 60 --json
    """
    from screensr.pipeline import transcript
    from screensr.runtime.upscaler import Upscaler
    from screensr.text.engines import open_engine

    upscaler, ocr = Upscaler(model, scale=scale, device=device), open_engine(engine, language)
    passages = transcript.transcribe(source, upscaler, ocr, frames or (), every)
    if as_json:
        lines = []
        with progress_bar(source.name) as progress:
            for passage in passages:
                place = {"frame": passage.frame, "time": round(passage.time, 3)}
                lines += [place | line._asdict() for line in passage.lines]
                progress(passage.frame, passage.frames)
        print_json({**passage.size._asdict(), "lines": lines})
        return
    for passage in passages:
        if texts := [line.text for line in passage.lines if line.text not in passage.moved]:
            if passage.frames > 1:
                print(f"[frame {passage.frame}, {passage.time:.1f} s]")
            print(
                *(printable(line) for text in texts for line in text.split("\n")),
                sep="\n",
                flush=True,
            )
