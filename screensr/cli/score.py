from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.benchmark.challenge import icip_score, icme_score
from screensr.cli.arguments import JsonOption
from screensr.cli.console import print_json, print_table
from screensr.core.errors import ScreensrError


def score(
    cmos: Annotated[
        list[str] | None,
        Option("--cmos", "--votes", metavar="X|FILE", help="A CMOS, or files of people's votes."),
    ] = None,
    cer: Annotated[
        str | None, Option(metavar="Y|FILE", help="A CER, or what `cer --json` printed.")
    ] = None,
    ws_psnr: Annotated[float | None, Option(help="In dB.")] = None,
    runtime: Annotated[float | None, Option(help="Seconds for a 2K frame.")] = None,
    scale: Annotated[int | None, Option(help="2 or 4.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Compute a challenge's score, or rank methods by it.

    \b
    screensr score --cmos -1.029 --cer 0.139
    screensr score --votes votes.csv --cer cer.json
    screensr score --ws-psnr 29.083 --runtime 0.012 --scale 4
    """
    opinion, rate = _number(cmos[0]) if cmos and len(cmos) == 1 else None, _number(cer)
    for_icip = (ws_psnr, runtime, scale) != (None, None, None)
    if ws_psnr is not None and runtime is not None and scale is not None and not (cmos or cer):
        value, decimals = icip_score(ws_psnr, runtime, scale), 2
    elif opinion is not None and rate is not None and not for_icip:
        value, decimals = icme_score(opinion, rate), 4
    elif cmos and opinion is None and rate is None and not for_icip:
        _rank(list(map(Path, cmos)), Path(cer) if cer else None, as_json)
        return
    else:
        raise ScreensrError(
            "give --cmos and --cer, both as numbers or both as files (CMOS comes from people's "
            "votes: see `screensr rate`); or --ws-psnr, --runtime and --scale"
        )
    if as_json:
        print_json({"score": value})
    else:
        print(f"{value:.{decimals}f}")


def _number(text: str | None) -> float | None:
    try:
        return float((text or "").replace("−", "-").replace(",", "."))
    except ValueError:
        return None


def _rank(votes: list[Path], results: Path | None, as_json: bool) -> None:
    from screensr.benchmark.ranking import leaderboard, match_methods
    from screensr.benchmark.report.tables import leaderboard_table
    from screensr.benchmark.results import read_error_rates
    from screensr.benchmark.votes import read_votes

    opinions, rates = read_votes(votes), None
    if results:
        measured = read_error_rates(results)
        opinions = match_methods(opinions, list(measured))
        if len({measured[name][1] for name in opinions} - {frozenset()}) > 1:
            raise ScreensrError(f"{results}: the methods have different QPs, and cannot be ranked")
        rates = {name: measured[name][0] for name in opinions}
    board = leaderboard(opinions, rates)
    if as_json:
        print_json({"methods": board})
    else:
        print_table(leaderboard_table(board))
