import os
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from screensr.cli import arguments
from screensr.cli.arguments import (
    CorrectOption,
    DeviceOption,
    LanguageModelOption,
    ModelOption,
    OverwriteOption,
    RayOption,
    WordsOption,
)
from screensr.cli.console import printable, progress_bar, say
from screensr.core.choices import Codec, PipeFormat, Speed
from screensr.core.errors import ScreensrError

if TYPE_CHECKING:
    from screensr.jobs.options import Options
    from screensr.jobs.workers import Workers


def upscale(
    inputs: Annotated[
        list[str],
        Argument(metavar="IN...", help="Videos, screenshots or folders; a URL; or - for stdin."),
    ],
    output: Annotated[
        str | None,
        Option("-o", "--output", help="A file, a folder, or - for stdout. [default: beside IN]"),
    ] = None,
    model: ModelOption = "fast",
    scale: Annotated[float | None, Option(help="From 1 to 8. [default: 3, up to 4K]")] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The result's exact size.")] = None,
    crop: Annotated[
        str | None, Option(metavar="L,T,R,B", help="Keep only this box, in the input's pixels.")
    ] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Such as 90 or 1:30.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Where to stop.")] = None,
    codec: Annotated[Codec | None, Option(help="[default: h264; vp9 for .webm]")] = None,
    crf: Annotated[int | None, Option(help="Quality, from 1 (best) to 51.")] = None,
    speed: Annotated[Speed, Option(help="The encoder's; slower gives smaller files.")] = "fast",
    lossless: Annotated[bool, Option("--lossless", help="Store the pixels exactly.")] = False,
    device: DeviceOption = "auto",
    equirectangular: Annotated[
        bool, Option("--equirectangular", help="It is 360° video, though not tagged so.")
    ] = False,
    correct_text: CorrectOption = False,
    language_model: LanguageModelOption = None,
    words: WordsOption = None,
    overwrite: OverwriteOption = False,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run.")] = False,
    realtime: Annotated[
        bool, Option("--realtime", help="Hold a frame budget by spreading large changes.")
    ] = False,
    pipe_format: Annotated[PipeFormat, Option("--format", help="Container on stdout.")] = "nut",
    processes: Annotated[
        int | None, Option(min=1, max=256, help="[default: one for every four cores]")
    ] = None,
    ray: RayOption = None,
) -> None:
    """Enlarge recordings, screenshots or a live stream.

    \b
    screensr upscale talk.mp4
    screensr upscale talk.mp4 --crop 0,0,640,360 --start 1:30 --end 2:30 -o part.mp4
    screensr upscale talk.mp4 --model best --correct-text
    screensr upscale recordings/ -o enlarged/
    """
    from screensr.core.frame import Box, Size
    from screensr.jobs.options import Options
    from screensr.jobs.workers import Workers

    options = Options(
        model,
        scale,
        Size(*arguments.parse_size(size)) if size else None,
        Box(*arguments.parse_box(crop)) if crop else None,
        arguments.parse_time(start) if start else None,
        arguments.parse_time(end) if end else None,
        codec,
        crf,
        speed,
        lossless,
        device,
        equirectangular,
        arguments.parse_correction(correct_text, language_model, words, model),
    )
    workers = Workers(processes, ray) if processes else Workers.automatic(ray)
    if realtime or output == "-" or any(map(_is_stream, inputs)):
        if len(inputs) > 1 or resume or ray:
            raise ScreensrError("a live stream takes one input, and neither --resume nor --ray")
        _stream(inputs[0], output, options, overwrite, realtime, pipe_format)
    elif len(inputs) == 1 and not os.path.isdir(inputs[0]):
        _one(Path(inputs[0]), output, options, overwrite, resume, workers)
    else:
        _many(list(map(Path, inputs)), output, options, overwrite, resume, workers)


def _is_stream(name: str) -> bool:
    return name == "-" or re.match(r"[a-z][a-z0-9]+://", name) is not None


def _is_folder(name: str) -> bool:
    return os.path.isdir(name) or name.endswith(("/", os.sep)) or not Path(name).suffix


def _one(
    source: Path,
    output: str | None,
    options: "Options",
    overwrite: bool,
    resume: bool,
    workers: "Workers",
) -> None:
    from screensr.jobs.job import upscale_file
    from screensr.jobs.targets import name_targets

    if output and not _is_folder(output):
        target = Path(output)
    else:
        target = name_targets([source], Path(output) if output else None, options)[source]
    started = time.monotonic()
    with progress_bar(source.name, "fps") as progress:
        upscale_file(source, target, options, overwrite, resume, workers, progress)
    if sys.stderr.isatty():
        say(f"Done in {time.monotonic() - started:.1f} s.")
    print(printable(str(target)))


def _many(
    sources: list[Path],
    output: str | None,
    options: "Options",
    overwrite: bool,
    resume: bool,
    workers: "Workers",
) -> None:
    from screensr.core.files import MEDIA_SUFFIXES
    from screensr.jobs.batch import upscale_many
    from screensr.jobs.targets import name_targets

    if output and not os.path.isdir(output) and Path(output).suffix.lower() in MEDIA_SUFFIXES:
        raise ScreensrError(f"{output}: with several inputs, the output must be a folder")
    targets = name_targets(sources, Path(output) if output else None, options)
    with progress_bar(f"{len(targets)} files", "fps") as progress:
        summary = upscale_many(targets, options, overwrite, resume, workers, progress)
    for target in summary.written:
        print(printable(str(target)))
    failures = ": " + ", ".join(map(str, summary.failed)) if summary.failed else ""
    say(
        f"{len(summary.written)} written, {len(summary.skipped)} skipped as already done, "
        f"{len(summary.failed)} failed{failures}"
    )
    if summary.failed:
        raise typer.Exit(1)


def _stream(
    name: str,
    output: str | None,
    options: "Options",
    overwrite: bool,
    realtime: bool,
    pipe_format: PipeFormat,
) -> None:
    from screensr.core.files import check_target
    from screensr.jobs.live import upscale_stream
    from screensr.jobs.targets import default_target

    source = name if _is_stream(name) else Path(name)
    if output == "-" or (output is None and name == "-"):
        if sys.stdout.isatty():
            raise ScreensrError("standard output is a terminal; pipe it, or name a file with -o")
        upscale_stream(source, None, options, realtime, pipe_format)
        return
    if output is None and isinstance(source, str):
        raise ScreensrError(f"{name}: say where a stream goes, with -o FILE or -o -")
    target = Path(output) if output else default_target(Path(name), options)
    check_target(target, overwrite, [source] if isinstance(source, Path) else [])
    with progress_bar(name, "fps") as progress:
        upscale_stream(source, target, options, realtime, progress=progress)
    print(printable(str(target)))
