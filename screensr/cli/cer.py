from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.cli.arguments import (
    CorrectOption,
    DeviceOption,
    EngineOption,
    FoldersArgument,
    JsonOption,
    LanguageModelOption,
    LanguageOption,
    ModelsOption,
    QpOption,
    RayOption,
    WordsOption,
    parse_correction,
)
from screensr.cli.console import print_json, print_table, progress_bar, say
from screensr.core.choices import ProtocolName

AnyProtocolOption = Annotated[
    ProtocolName | None,
    Option(help="A challenge's track, or everyday for the routes. [default: icme-3]"),
]
RoutesOption = Annotated[
    list[str] | None,
    Option(
        "--route", metavar="NAME", help="Only this everyday route, such as meeting; repeatable."
    ),
]


def cer(
    annotations: Annotated[Path, Option(metavar="FILE", help="The clips and their text.")],
    folders: FoldersArgument = None,
    models: ModelsOption = None,
    protocol: AnyProtocolOption = None,
    qps: QpOption = None,
    routes: RoutesOption = None,
    engine: EngineOption = "rapidocr",
    language: LanguageOption = None,
    correct_text: CorrectOption = False,
    language_model: LanguageModelOption = None,
    words: WordsOption = None,
    device: DeviceOption = "auto",
    ray: RayOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the character error rate, for each QP or route and overall.

    \b
    screensr cer --annotations ann.json
    screensr cer --annotations ann.json --protocol everyday
    screensr cer --annotations ann.json ours/ theirs/ --engine tesseract --json
    screensr cer --annotations ann.json --model fast --correct-text
    """
    from screensr.benchmark import run
    from screensr.benchmark.tables import cer_table

    with progress_bar("Reading clips") as progress:
        results = run.cer(
            annotations,
            folders=folders,
            models=models,
            protocol=protocol,
            qps=qps,
            routes=routes,
            engine=engine,
            language=language,
            correct_text=parse_correction(correct_text, language_model, words),
            device=device,
            processes=None,
            ray=ray,
            progress=progress,
        )
    if as_json:
        print_json(results.to_dict())
    else:
        print_table(cer_table(results))
        say(f"{results.characters:,} characters in {results.regions:,} regions, by {engine}.")
    if results.unconfirmed:
        say(f"{results.unconfirmed:,} of the regions are unconfirmed OCR proposals.")
