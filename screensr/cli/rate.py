from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.cli.arguments import (
    AnnotationsOption,
    DeviceOption,
    FoldersArgument,
    ModelsOption,
    NoBrowserOption,
    PortOption,
    ProtocolOption,
    QpOption,
    ReferencesOption,
)
from screensr.cli.console import say


def rate(
    folders: FoldersArgument = None,
    annotations: AnnotationsOption = None,
    references: ReferencesOption = None,
    output: Annotated[Path, Option("-o", "--output", help="Votes are added to it.")] = Path(
        "votes.csv"
    ),
    models: ModelsOption = None,
    protocol: ProtocolOption = "icme-3",
    qps: QpOption = None,
    device: DeviceOption = "auto",
    port: PortOption = 0,
    no_browser: NoBrowserOption = False,
) -> None:
    """Have people compare each output with its source, in the browser.

    \b
    screensr rate --reference truth/ ours/ theirs/ -o votes.csv
    """
    import tempfile

    from screensr.benchmark.alignment import check_alignment
    from screensr.benchmark.protocols import PROTOCOLS
    from screensr.benchmark.study import add_methods, find_cases
    from screensr.core.files import check_target
    from screensr.web.rating.api import rating_api
    from screensr.web.rating.copies import ViewingCopies
    from screensr.web.rating.vote_file import VoteFile
    from screensr.web.server import serve, show_address

    check_target(output, overwrite=True)
    votes, track = VoteFile(output), PROTOCOLS[protocol].with_qps(qps)
    cases = find_cases(annotations, references or [])
    add_methods(cases, folders or [], models or [], track, qps)
    check_alignment(cases)
    say(f"Every vote is saved to {output}. Press Ctrl-C to stop.")
    with tempfile.TemporaryDirectory(prefix="screensr-") as folder:
        api = rating_api(cases, votes, ViewingCopies(Path(folder), track, device))
        serve("rate", output, api, port, lambda url: show_address(url, not no_browser))
