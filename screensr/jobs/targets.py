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


def name_targets(
    inputs: Sequence[Path], folder: Path | None, options: Options, recursive: bool = False
) -> dict[Path, Path]:
    """Each source's result. A subfolder's go into the same subfolder of `folder`."""
    places: dict[Path, Path | None] = {}
    for given in inputs:
        # Results of an earlier run lie beside their sources or in `folder`, and are no new input.
        is_inside = folder and given.resolve() in folder.resolve().parents
        results = folder.resolve() if folder and is_inside else None
        for source in find_media([given], recursive=recursive):
            if source == given:
                places[source] = folder
            elif not source.stem.endswith(_MARK) and results not in source.resolve().parents:
                places.setdefault(source, folder and folder / source.parent.relative_to(given))

    def claims(targets: dict[Path, Path]) -> Counter[str]:
        return Counter(str(path).casefold() for path in targets.values())

    plain = {source: default_target(source, options, place) for source, place in places.items()}
    taken = claims(plain)
    targets = {
        s: default_target(s, options, places[s], taken[str(path).casefold()] > 1)
        for s, path in plain.items()
    }
    taken, originals = claims(targets), {source.resolve() for source in places}
    for source, path in targets.items():
        if taken[str(path).casefold()] > 1:
            raise ScreensrError(f"{source}: another input would also be written to {path}")
        if path.resolve() in originals:
            raise ScreensrError(f"{path}: the output would replace an input")
    return targets
