import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from screensr.cli import arguments
from screensr.cli.arguments import (
    MODEL_HELP,
    MODEL_METAVAR,
    CorrectOption,
    DeviceOption,
    LanguageModelOption,
    OverwriteOption,
    RayOption,
    WordsOption,
)
from screensr.cli.console import printable, progress_bar, say
from screensr.core.choices import Codec, PipeFormat, Speed
from screensr.core.errors import ScreensrError

if TYPE_CHECKING:
    from screensr.jobs.batch import Summary


def upscale(
    inputs: Annotated[
        list[str],
        Argument(metavar="IN...", help="Videos, screenshots or folders; a URL; or - for stdin."),
    ],
    output: Annotated[
        str | None,
        Option("-o", "--output", help="A file, a folder, or - for stdout. [default: beside IN]"),
    ] = None,
    recursive: Annotated[
        bool, Option("-r", "--recursive", help="Take a folder's subfolders too, and keep the tree.")
    ] = False,
    model: Annotated[
        str | None,
        Option(metavar=MODEL_METAVAR, help=f"{MODEL_HELP} [default: fast; camera for 360° video]"),
    ] = None,
    scale: Annotated[
        float | None, Option(help="From 1 to 8. [default: up to 3, and 1080p for video]")
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The result's exact size.")] = None,
    crop: Annotated[
        str | None, Option(metavar="L,T,R,B", help="Keep only this box, in the input's pixels.")
    ] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Such as 90 or 1:30.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Where to stop.")] = None,
    codec: Annotated[
        Codec | None, Option(help="[default: h264; h265 for 10-bit; vp9 for .webm]")
    ] = None,
    crf: Annotated[int | None, Option(help="Quality, from 1 (best) to 51.")] = None,
    bitrate: Annotated[
        str | None,
        Option(metavar="RATE", help="The picture's limit, such as 800k or 2M bits a second."),
    ] = None,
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
    from screensr.jobs.batch import Batch, job_for
    from screensr.jobs.options import Options
    from screensr.jobs.stream import STDOUT
    from screensr.jobs.workers import Workers

    options = Options(
        model=model,
        scale=scale,
        size=arguments.parse_size(size) if size else None,
        crop=arguments.parse_box(crop) if crop else None,
        start=arguments.parse_time(start) if start else None,
        end=arguments.parse_time(end) if end else None,
        codec=codec,
        crf=crf,
        bitrate=arguments.parse_bitrate(bitrate) if bitrate else None,
        speed=speed,
        lossless=lossless,
        device=device,
        equirectangular=equirectangular,
        correct_text=arguments.parse_correction(
            correct_text, language_model, words, model or "fast"
        )
        or False,
        realtime=realtime,
        pipe_format=pipe_format,
    )
    workers = Workers(processes, ray) if processes else Workers.automatic(ray)
    job = job_for(
        inputs,
        output,
        options,
        recursive=recursive,
        overwrite=overwrite,
        resume=resume,
        workers=workers,
    )
    if isinstance(job, Batch):
        with progress_bar(" ".join(inputs)[:40], "fps") as progress:
            summary = job.run(progress)
        _print_summary(summary)
    elif job.target == STDOUT:
        if sys.stdout.isatty():
            raise ScreensrError("standard output is a terminal; pipe it, or name a file with -o")
        job.run()
    else:
        started = time.monotonic()
        with progress_bar(Path(job.source).name, "fps") as progress:
            job.run(progress)
        if job.skipped:
            say(f"{job.target}: is already finished")
        elif sys.stderr.isatty():
            say(f"Done in {time.monotonic() - started:.1f} s.")
        print(printable(str(job.target)))


def _print_summary(summary: Summary) -> None:
    for target in summary.written:
        print(printable(str(target)))
    failures = ": " + ", ".join(map(str, summary.failed)) if summary.failed else ""
    say(
        f"{len(summary.written)} written, {len(summary.skipped)} skipped as already done, "
        f"{len(summary.failed)} failed{failures}"
    )
    if summary.failed:
        raise typer.Exit(1)
