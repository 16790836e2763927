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
        from screensr.benchmark.ranking import rank_votes
        from screensr.benchmark.tables import leaderboard_table

        results = rank_votes(list(map(Path, cmos)), Path(cer) if cer else None)
        if as_json:
            print_json(results.to_dict())
        else:
            print_table(leaderboard_table(results))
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
