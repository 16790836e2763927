from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from screensr.cli.arguments import (
    CorrectOption,
    DeviceOption,
    EngineOption,
    JsonOption,
    LanguageModelOption,
    LanguageOption,
    ModelOption,
    WordsOption,
    parse_correction,
)
from screensr.cli.console import print_json, printable, progress_bar, say

if TYPE_CHECKING:
    from screensr.transcript.lines import Passage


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
    correct_text: CorrectOption = False,
    language_model: LanguageModelOption = None,
    words: WordsOption = None,
    show_doubt: Annotated[
        bool, Option("--doubt", help="Start each line with the model's doubt, from 0 to 1.")
    ] = False,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Enlarge a recording and print its text, each line when it appears.

    \b
    screensr transcribe talk.mp4
    screensr transcribe talk.mp4 --frame 60 --json
    screensr transcribe talk.mp4 --correct-text --words names.txt --doubt
    """
    from screensr.correction.readers import open_reader
    from screensr.correction.screen import ScreenReader
    from screensr.inference.catalog import network_of
    from screensr.inference.doubt import open_doubt
    from screensr.inference.upscaler import Upscaler
    from screensr.transcript import lines as transcript
    from screensr.video.limits import check_file

    check_file(source)
    correction = parse_correction(correct_text, language_model, words, model)
    upscaler = Upscaler(network_of(model), scale=scale, device=device)
    screen = ScreenReader(*open_reader(engine, language, correction, device))
    doubt = open_doubt(model) if as_json or show_doubt else None
    passages = transcript.transcribe(source, upscaler, screen, doubt, frames or (), every)
    if as_json:
        _print_json(passages, source.name)
    else:
        _print_text(passages, show_doubt)


def _print_json(passages: Iterable[Passage], name: str) -> None:
    lines = []
    with progress_bar(name) as progress:
        for passage in passages:
            lines += [
                {
                    "frame": passage.frame,
                    "time": round(passage.time, 3),
                    "box": line.box,
                    "text": line.text,
                    "confidence": line.confidence,
                    "doubt": doubt,
                    "corrections": [correction._asdict() for correction in line.corrections],
                }
                for line, doubt in zip(passage.lines, passage.doubts, strict=True)
            ]
            progress(passage.frame, passage.frames)
    print_json({**passage.size._asdict(), "lines": lines})


def _print_text(passages: Iterable[Passage], show_doubt: bool) -> None:
    for passage in passages:
        lines = zip(passage.lines, passage.doubts, strict=True)
        new = [(line, doubt) for line, doubt in lines if line.text not in passage.moved]
        if new and passage.frames > 1:
            print(f"[frame {passage.frame}, {passage.time:.1f} s]")
        for line, doubt in new:
            prefix = ("-\t" if doubt is None else f"{doubt:.2f}\t") * show_doubt
            print(*(prefix + printable(row) for row in line.text.split("\n")), sep="\n", flush=True)
            for correction in line.corrections:
                say(f"Corrected {correction.before} to {correction.after}")
