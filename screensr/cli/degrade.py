import itertools
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import OverwriteOption, ProtocolOption, QpOption
from screensr.cli.console import printable, progress_bar
from screensr.core.errors import ScreensrError


def degrade(
    sources: Annotated[list[Path], Argument(metavar="TRUTH...", help="Sharp clips or folders.")],
    output: Annotated[Path, Option("-o", "--output", help="A folder.")],
    protocol: ProtocolOption = "icme-3",
    qps: QpOption = None,
    scale: Annotated[int | None, Option(min=1, max=4, help="In place of the protocol's.")] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Shrink and compress clips as a challenge does: Lanczos, then low-delay H.265.

    \b
    screensr degrade truth/ -o small/
    screensr degrade talk.mkv -o small/ --qp 22 --qp 32
    """
    from screensr.benchmark.degradation import Degradation, degrade_to_files
    from screensr.benchmark.naming import degraded_name
    from screensr.benchmark.protocols import PROTOCOLS
    from screensr.core.files import check_target, find_media
    from screensr.video.indexed import IndexedVideo

    track, files = PROTOCOLS[protocol].with_qps(qps), find_media(sources)
    jobs: dict[Path, dict[Path, Degradation]] = {}
    claimed: set[Path] = set()
    total = 0
    for file in files:
        with IndexedVideo(file) as footage:
            total += len(footage)
        for level in track.levels:
            degradation = track.degradation(level, scale)
            size = degradation.small_size(footage.size)
            target = output / degraded_name(file, size, track.tag(level))
            check_target(target, overwrite, files)
            if target in claimed:
                raise ScreensrError(f"{file}: another input would also be written to {target}")
            claimed.add(target)
            jobs.setdefault(file, {})[target] = degradation
    done = itertools.count(1)
    with progress_bar("Degrading", "fps") as progress:
        for file, targets in jobs.items():
            with IndexedVideo(file) as footage:
                degrade_to_files(
                    footage, targets, track.spherical, on_frame=lambda: progress(next(done), total)
                )
    print(*(printable(str(path)) for targets in jobs.values() for path in targets), sep="\n")
