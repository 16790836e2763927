from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from screensr.cli import arguments
from screensr.cli.arguments import (
    CorrectOption,
    DeviceOption,
    JsonOption,
    LanguageModelOption,
    LanguageOption,
    ModelOption,
    OverwriteOption,
    WordsOption,
)
from screensr.cli.console import print_json, printable, progress_bar, say
from screensr.ocr.engines import ENGINES
from screensr.transcript.formats import FORMATS

if TYPE_CHECKING:
    from screensr.transcript.model import Transcript


def transcribe(
    inputs: Annotated[
        list[Path], Argument(metavar="IN...", help="Recordings, screenshots or folders.")
    ],
    output: Annotated[
        Path | None,
        Option("-o", "--output", help=f"A folder, or a file that ends in .{', .'.join(FORMATS)}."),
    ] = None,
    suffix: Annotated[
        str, Option("--format", metavar="SUFFIX", help="Of the files that go into a folder.")
    ] = "txt",
    find: Annotated[
        str | None, Option(metavar="WORDS", help="Print the times at which these are on show.")
    ] = None,
    crop: Annotated[
        str | None, Option(metavar="L,T,R,B", help="Read only this box, in the input's pixels.")
    ] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Such as 90 or 1:30.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Where to stop.")] = None,
    frames: Annotated[
        list[int] | None, Option("--frame", min=0, help="Read all of this frame; repeatable.")
    ] = None,
    every: Annotated[float, Option(help="Seconds between the frames that are read.")] = 1.0,
    no_marks: Annotated[
        bool, Option("--no-marks", help="Leave out the [?] after unsure numbers.")
    ] = False,
    model: ModelOption = "fast",
    scale: Annotated[float | None, Option(help="From 1 to 8. [default: up to 1080p]")] = None,
    engine: Annotated[
        str | None,
        Option(metavar="|".join(ENGINES), help="An OCR engine in place of screensr's own."),
    ] = None,
    language: LanguageOption = None,
    correct_text: CorrectOption = False,
    language_model: LanguageModelOption = None,
    words: WordsOption = None,
    show_doubt: Annotated[
        bool, Option("--doubt", help="Start each line with the model's doubt, from 0 to 1.")
    ] = False,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Read a recording's text: prose, code, tables and slides. Unsure numbers get a [?].

    \b
    screensr transcribe talk.mp4
    screensr transcribe talk.mp4 -o slides.pdf
    screensr transcribe talk.mp4 --find budget
    screensr transcribe talk.mp4 --start 1:30 --end 1:31 --crop 0,0,640,360 -o table.csv
    """
    from screensr.transcript import run
    from screensr.transcript.batch import Batch
    from screensr.transcript.formats.json import as_object
    from screensr.transcript.search import check_query

    if find is not None:
        check_query(find)
    batch = Batch(inputs, output, suffix, overwrite, marks=not no_marks)
    correction = arguments.parse_correction(correct_text, language_model, words, model)
    box = arguments.parse_box(crop) if crop else None
    first, last = (arguments.parse_time(time) if time else None for time in (start, end))

    def read(source: Path) -> Transcript:
        with progress_bar(source.name) as progress:
            transcript = run.transcribe(
                source,
                model=model,
                scale=scale,
                crop=box,
                start=first,
                end=last,
                frames=frames or (),
                every=every,
                engine=engine,
                language=language,
                correct_text=correction or False,
                doubt=show_doubt or as_json or batch.format == "json",
                device=device,
                progress=progress,
            )
        if not as_json and (find is not None or not output):
            _print(transcript, find, batch.several, not no_marks, show_doubt)
        return transcript

    transcripts = batch.run(read)
    if as_json:
        if find is not None:
            transcripts = [t.model_copy(update={"lines": t.find(find)}) for t in transcripts]
        print_json(as_object(transcripts, batch.several))
    elif find is None:
        print(*(f"{printable(str(path))}\n" for path in batch.written), sep="", end="")
    if batch.failed:
        raise Exit(1)


def _print(transcript: Transcript, find: str | None, named: bool, marks: bool, doubt: bool) -> None:
    from screensr.transcript.formats.text import text_rows

    if find is None:
        rows = [f"[{transcript.name}]"] * named + list(text_rows(transcript, marks, doubt))
    else:
        rows = [
            f"{line.time:.1f}\t{line.marked if marks else line.text}"
            + f"\t{transcript.name}" * named
            for line in transcript.find(find)
        ]
    for row in rows:
        print("\t".join(map(printable, row.split("\t"))), flush=True)
    if not rows:
        say(f"{transcript.name}: {'no text' if find is None else f'{find} is not'} on show")
    for correction in (c for line in transcript.lines for c in line.corrections):
        say(f"Corrected {correction.before} to {correction.after}")
