"""What results are called."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from screensr.core.errors import ScreensrError
from screensr.core.files import find_media, is_image
from screensr.jobs.options import Options
from screensr.video.source import Source

_MARK = "_upscaled"


def default_target(
    source: Source, options: Options, folder: Path | None = None, distinct: bool = False
) -> Path:
    """In another folder a result keeps its source's name, which is how `cer` matches them up.
    A `distinct` name also holds the source's suffix."""
    if isinstance(source, str):
        if source != "-":
            raise ScreensrError(f"{source}: say where a stream goes, with `output`")
        return Path("-")
    place = folder or source.parent
    stem = source.stem + (source.suffix.replace(".", "_") if distinct else "")
    mark = _MARK if place.resolve() == source.parent.resolve() else ""
    suffix = ".png" if is_image(source) else ".webm" if options.codec == "vp9" else ".mp4"
    return place / f"{stem}{mark}{suffix}"


def name_targets(inputs: Sequence[Path], folder: Path | None, options: Options) -> dict[Path, Path]:
    found = find_media(inputs)
    # Results of an earlier run lie beside their sources, and are no new input.
    sources = [source for source in found if source in inputs or not source.stem.endswith(_MARK)]

    def claims(targets: dict[Path, Path]) -> Counter[str]:
        return Counter(str(path).casefold() for path in targets.values())

    plain = {source: default_target(source, options, folder) for source in sources}
    taken = claims(plain)
    targets = {
        s: default_target(s, options, folder, taken[str(path).casefold()] > 1)
        for s, path in plain.items()
    }
    taken, originals = claims(targets), {source.resolve() for source in sources}
    for source, path in targets.items():
        if taken[str(path).casefold()] > 1:
            raise ScreensrError(f"{source}: another input would also be written to {path}")
        if path.resolve() in originals:
            raise ScreensrError(f"{path}: the output would replace an input")
    return targets
