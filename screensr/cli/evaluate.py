from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.cli.arguments import (
    AnnotationsOption,
    DeviceOption,
    EngineOption,
    FoldersArgument,
    JsonOption,
    LanguageOption,
    ModelsOption,
    OverwriteOption,
    ProtocolOption,
    QpOption,
    RayOption,
    ReferencesOption,
)
from screensr.cli.console import print_json, print_table, progress_bar, say
from screensr.core.errors import require_torch


def evaluate(
    folders: FoldersArgument = None,
    annotations: AnnotationsOption = None,
    references: ReferencesOption = None,
    output: Annotated[Path, Option("-o", "--output", help="A folder.")] = Path("evaluation"),
    models: ModelsOption = None,
    protocol: ProtocolOption = "icme-3",
    qps: QpOption = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help="psnr, ssim, vmaf, lpips, ws-psnr or ws-ssim; repeatable."),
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
    from screensr.benchmark.measure import Settings
    from screensr.benchmark.metrics import FLAT_DEFAULTS, SPHERICAL_DEFAULTS
    from screensr.benchmark.protocols import PROTOCOLS
    from screensr.benchmark.report.evaluation import FILES, write_report
    from screensr.benchmark.report.tables import leaderboard_table
    from screensr.benchmark.run import evaluate_cases
    from screensr.benchmark.study import add_methods, find_cases
    from screensr.core.files import check_target
    from screensr.jobs.workers import Workers

    for name in FILES:
        check_target(output / name, overwrite, [*(votes or []), *filter(None, [annotations])])
    track = PROTOCOLS[protocol].with_qps(qps)
    chosen = [*(metrics or (SPHERICAL_DEFAULTS if track.spherical else FLAT_DEFAULTS))]
    chosen = list(dict.fromkeys([name.lower() for name in chosen] + ["lpips"] * lpips))
    if "lpips" in chosen:
        require_torch()
    cases = find_cases(annotations, references or [])
    add_methods(cases, folders or [], models or [], track, qps)
    settings = Settings(track, engine, language, device, chosen, every)
    with progress_bar("Scoring clips") as progress:
        workers = Workers.automatic(ray)
        results, measured = evaluate_cases(cases, settings, votes or [], anchor, workers, progress)
    write_report(output, results, cases, measured)
    if as_json:
        print_json(results)
    else:
        print_table(leaderboard_table(results["methods"]))
    say(
        f"The report is {output / FILES[-1]}."
        + ("" if "lpips" in chosen else " --lpips adds LPIPS.")
    )
