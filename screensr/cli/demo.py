from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.cli.console import printable, progress_bar

SAMPLE = Path(__file__).parent / "sample"


def demo(
    output: Annotated[Path, Option("-o", "--output", help="A folder.")] = Path("screensr-demo"),
) -> None:
    """Enlarge the bundled clip, score it, and write a before/after page.

    \b
    screensr demo
    """
    from screensr.benchmark.measure import Settings, measure
    from screensr.benchmark.protocols import PROTOCOLS
    from screensr.benchmark.study import Output, annotated_cases
    from screensr.benchmark.summary import summarise
    from screensr.jobs.job import upscale_video
    from screensr.jobs.workers import Workers
    from screensr.web.comparison import write_comparison

    clip, page = SAMPLE / "demo_qp22.mp4", output / "demo.html"
    [case] = annotated_cases(SAMPLE / "demo.json")
    for model in ("lanczos", "fast"):
        with progress_bar(model, "fps") as progress:
            target = output / f"demo_{model}.mp4"
            upscale_video(clip, target, model=model, overwrite=True, progress=progress)
        case.outputs.append(Output(model, None, target))
    write_comparison(clip, target, page)
    settings = Settings(PROTOCOLS["icme-3"])
    with progress_bar("Reading the text") as progress:
        results = summarise([case], measure([case], settings, Workers(), progress), settings)
    before, after = (method.cer for method in results.methods.values())
    print(f"CER before (Lanczos): {before:.3f}\nCER after (fast):     {after:.3f}")
    print(printable(f"Video: {target}"), printable(f"Page:  {page}"), sep="\n")
