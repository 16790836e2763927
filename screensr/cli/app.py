from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import NoBrowserOption, PortOption


def app(
    inputs: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Videos, pictures or folders.")
    ] = None,
    folder: Annotated[
        Path | None,
        Option(help="Where results and dropped files are kept. [default: your data folder]"),
    ] = None,
    port: PortOption = 0,
    no_browser: NoBrowserOption = False,
) -> None:
    """Drop a recording on a page, see it restored, and search its text.

    \b
    screensr app
    screensr app meeting.mp4
    """
    from screensr.web.app.run import run_app

    run_app(inputs or [], folder, port, not no_browser)
