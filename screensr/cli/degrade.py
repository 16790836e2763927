from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import OverwriteOption, QpOption
from screensr.cli.cer import AnyProtocolOption, RoutesOption
from screensr.cli.console import printable, progress_bar
from screensr.core.errors import ScreensrError


def degrade(
    sources: Annotated[list[Path], Argument(metavar="TRUTH...", help="Sharp clips or folders.")],
    output: Annotated[Path, Option("-o", "--output", help="A folder.")],
    protocol: AnyProtocolOption = None,
    qps: QpOption = None,
    routes: RoutesOption = None,
    scale: Annotated[int | None, Option(min=1, max=4, help="In place of the protocol's.")] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Shrink and compress clips as a challenge does, or as a meeting or a lecture would.

    \b
    screensr degrade truth/ -o small/
    screensr degrade talk.mkv -o small/ --qp 22 --qp 32
    screensr degrade talk.mkv -o received/ --route meeting
    """
    from screensr.benchmark.degraded_files import degrade_files
    from screensr.benchmark.protocols import choose_protocol
    from screensr.core.files import find_media

    track = choose_protocol(protocol, qps, routes)
    if scale and track.unit == "route":
        raise ScreensrError("`scale`: each route has its own")
    track, files = replace(track, scale=scale or track.scale), find_media(sources)
    with progress_bar("Degrading", "fps") as progress:
        written = degrade_files(files, output, track, overwrite, progress)
    print(*(printable(str(path)) for path in written), sep="\n")
