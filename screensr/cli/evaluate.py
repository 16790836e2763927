from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.benchmark.metrics import METRICS
from screensr.cli.arguments import (
    AnnotationsOption,
    DeviceOption,
    EngineOption,
    FoldersArgument,
    JsonOption,
    LanguageOption,
    ModelsOption,
    OverwriteOption,
    QpOption,
    RayOption,
    ReferencesOption,
)
from screensr.cli.cer import AnyProtocolOption, RoutesOption
from screensr.cli.console import print_json, print_table, progress_bar, say


def evaluate(
    folders: FoldersArgument = None,
    annotations: AnnotationsOption = None,
    references: ReferencesOption = None,
    output: Annotated[Path, Option("-o", "--output", help="A folder.")] = Path("evaluation"),
    models: ModelsOption = None,
    protocol: AnyProtocolOption = None,
    qps: QpOption = None,
    routes: RoutesOption = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help=f"One of {', '.join(METRICS)}; repeatable."),
    ] = None,
    lpips: Annotated[
        bool, Option("--lpips", help="Add LPIPS, which downloads VGG-16 on first use.")
    ] = False,
    every: Annotated[
        int | None, Option(min=1, max=10**6, help="Score every n-th frame. [default: 1; LPIPS 150]")
    ] = None,
    votes: Annotated[
        list[Path] | None, Option(metavar="FILE", help="People's votes, for CMOS; repeatable.")
    ] = None,
    anchor: Annotated[str | None, Option(help="The method that BD-BR compares with.")] = None,
    engine: EngineOption = "rapidocr",
    language: LanguageOption = None,
    device: DeviceOption = "auto",
    ray: RayOption = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score methods on every metric, and write JSON, CSV and an HTML report.

    \b
    screensr evaluate --annotations ann.json ours/ --model lanczos --votes votes.csv
    screensr evaluate --reference spheres/ --protocol icip-x4 -o report/
    """
    from screensr.benchmark import run
    from screensr.benchmark.tables import leaderboard_table

    with progress_bar("Scoring clips") as progress:
        results = run.evaluate(
            annotations,
            references=references,
            folders=folders,
            models=models,
            protocol=protocol,
            qps=qps,
            routes=routes,
            metrics=metrics,
            lpips=lpips,
            every=every,
            votes=votes,
            anchor=anchor,
            engine=engine,
            language=language,
            device=device,
            output=output,
            overwrite=overwrite,
            processes=None,
            ray=ray,
            progress=progress,
        )
    if as_json:
        print_json(results.to_dict())
    else:
        print_table(leaderboard_table(results))
    say(f"The report is {output / 'report.html'}.")
