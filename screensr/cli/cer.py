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


def cer(
    annotations: Annotated[Path, Option(metavar="FILE", help="The clips and their text.")],
    folders: FoldersArgument = None,
    models: ModelsOption = None,
    qps: QpOption = None,
    engine: EngineOption = "rapidocr",
    language: LanguageOption = None,
    correct_text: CorrectOption = False,
    language_model: LanguageModelOption = None,
    words: WordsOption = None,
    device: DeviceOption = "auto",
    ray: RayOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the character error rate, for each QP and overall.

    \b
    screensr cer --annotations ann.json
    screensr cer --annotations ann.json ours/ theirs/ --engine tesseract --json
    screensr cer --annotations ann.json --model fast --correct-text
    """
    from screensr.benchmark.measure import Settings, measure
    from screensr.benchmark.protocols import PROTOCOLS
    from screensr.benchmark.report.tables import cer_table
    from screensr.benchmark.results import summarise
    from screensr.benchmark.study import add_methods, annotated_cases
    from screensr.jobs.workers import Workers

    correction = parse_correction(correct_text, language_model, words)
    protocol = PROTOCOLS["icme-3"].with_qps(qps)
    settings = Settings(protocol, engine, language, device, correction=correction)
    cases = annotated_cases(annotations)
    add_methods(cases, folders or [], models or [], settings.protocol, qps)
    with progress_bar("Reading clips") as progress:
        measured = measure(cases, settings, Workers.automatic(ray), progress)
    results = summarise(cases, measured, settings)
    if as_json:
        print_json(results)
    else:
        print_table(cer_table(results))
        say(f"{results['characters']:,} characters in {results['regions']:,} regions, by {engine}.")
    if results["unconfirmed"]:
        say(f"{results['unconfirmed']:,} of the regions are unconfirmed OCR proposals.")
