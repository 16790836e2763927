"""Writing degraded copies of clips, under the names that scoring and training recognise."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from screensr.benchmark.degradation import degrade_to_files
from screensr.benchmark.levels import Level
from screensr.benchmark.naming import degraded_name
from screensr.benchmark.protocols import Protocol
from screensr.benchmark.routes import ROUTES
from screensr.core.errors import ScreensrError
from screensr.core.files import check_target
from screensr.video.indexed import IndexedVideo


def degrade_files(
    files: Sequence[Path],
    folder: Path,
    protocol: Protocol,
    overwrite: bool,
    progress: Callable[[int, int], None],
) -> list[Path]:
    """One file for each source and level. Nothing is written unless every name is free."""
    jobs: dict[Path, dict[Path, Level]] = {file: {} for file in files}
    claimed: set[Path] = set()
    frames, by_route = 0, protocol.unit == "route"
    for file, targets in jobs.items():
        with IndexedVideo(file) as video:
            frames += len(video) * (len(protocol.levels) if by_route else 1)
        for level in protocol.levels:
            size = protocol.small_size(level, video.size)
            target = folder / degraded_name(file, size, protocol.tag(level))
            check_target(target, overwrite, files)
            if target in claimed:
                raise ScreensrError(f"{file}: another input would also be written to {target}")
            claimed.add(target)
            targets[target] = level
    done = itertools.count(1)

    def on_frame() -> None:
        progress(next(done), frames)

    for file, targets in jobs.items():
        with IndexedVideo(file) as video:
            if by_route:
                for target, level in targets.items():
                    ROUTES[str(level)].write(video, target, on_frame=on_frame)
            else:
                degradations = {path: protocol.degradation(n) for path, n in targets.items()}
                degrade_to_files(video, degradations, protocol.spherical, on_frame=on_frame)
    return [target for targets in jobs.values() for target in targets]
