from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import OverwriteOption
from screensr.cli.console import printable


def compare(
    first: Annotated[Path, Argument(metavar="A", help="A video or a picture.")],
    second: Annotated[Path, Argument(metavar="B", help="Another version of it.")],
    output: Annotated[Path, Option("-o", "--output", help="The page.")] = Path("compare.html"),
    frames: Annotated[
        list[int] | None, Option("--frame", min=0, help="Repeatable. [default: four, spread out]")
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Whose doubt is shown. [default: the one that made B]"),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write one self-contained page with a slider, a magnifier, doubt and corrected words.

    \b
    screensr compare talk.mp4 talk_upscaled.mp4 -o talk.html
    """
    from screensr.core.files import check_target
    from screensr.web.comparison import write_comparison

    check_target(output, overwrite, [first, second])
    write_comparison(first, second, output, frames or (), model)
    print(printable(str(output)))
