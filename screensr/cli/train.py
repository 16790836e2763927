import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import DeviceOption
from screensr.cli.console import printable, progress_bar, say
from screensr.core.errors import require_torch


def train(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A shipped recipe's name, or a TOML file.")
    ],
    data: Annotated[
        list[Path] | None,
        Option(help="Sharp screenshots, videos or annotations; repeatable. [default: rendered]"),
    ] = None,
    validation: Annotated[
        list[Path] | None, Option(help="Held out. [default: val_gt/, or one file in fifty]")
    ] = None,
    photographs: Annotated[
        Path | None, Option(help="A folder of them, for camera tiles. [default: rendered scenes]")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The run's folder. [default: runs/RECIPE]")
    ] = None,
    initial: Annotated[
        str | None, Option("--init", metavar="NAME|FILE", help="Start from this model's weights.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="In place of the recipe's.")] = None,
    minutes: Annotated[
        float | None, Option(min=1e-3, help="Shorten the schedule so that it ends in this time.")
    ] = None,
    pause_after: Annotated[
        float | None, Option(min=0, metavar="MINUTES", help="Stop then, to continue later.")
    ] = None,
    device: DeviceOption = "auto",
) -> None:
    """Train a model. The same command continues a run that was stopped.

    \b
    screensr train fast --data screenshots/ --minutes 60
    screensr train legible --data my-recordings/ --steps 2000 -o runs/mine
    """
    require_torch()
    from screensr.core.files import find_media
    from screensr.inference.catalog import model_file
    from screensr.training.loop import Progress, Run
    from screensr.training.recipe import load_recipe

    plan = load_recipe(recipe)
    scenes = tuple(find_media([photographs], recursive=True)) if photographs else ()
    settings = plan.data.model_copy(update={"photographs": scenes})
    plan = plan.model_copy(update={"steps": steps or plan.steps, "data": settings})
    folder = output or Path("runs", Path(recipe).stem)
    run = Run(
        plan, folder, data or [], validation or [], device, model_file(initial) if initial else None
    )
    shown = len(run.progress.history)
    if run.progress.step:
        say(f"Continuing {folder} from step {run.progress.step}.")
    with progress_bar("Training") as bar:

        def report(progress: Progress) -> None:
            nonlocal shown
            bar(100 * progress.done, 100, f"step {progress.step}")
            for figures in progress.history[shown:]:
                say(_describe(figures))
            shown = len(progress.history)

        run.train(minutes or math.inf, math.inf if pause_after is None else pause_after, report)
    for path in run.export():
        print(printable(str(path)))


def _describe(figures: dict[str, float]) -> str:
    words = {
        "luma_gain": "luma {:+.2f} dB",
        "chroma_gain": "chroma {:+.2f} dB over plain interpolation",
        "exact": "{:.1%} of lines exact",
        "loss": "loss {:.3f}",
    }
    names = [name for name in figures if name not in ("step", "minutes")]
    scores = ", ".join(words.get(name, name + " {:.4g}").format(figures[name]) for name in names)
    return f"step {figures['step']}, {figures['minutes']:.1f} min: {scores}"
