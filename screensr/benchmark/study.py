"""What is to be scored: the clips, and each method's output for them. Checked before any work."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from screensr.annotations.file import Clip, Region, load_annotations
from screensr.benchmark.naming import clip_key, level_of
from screensr.benchmark.protocols import Protocol
from screensr.core.errors import ScreensrError
from screensr.core.files import find_media
from screensr.core.frame import Size
from screensr.inference.catalog import KERNELS, SHIPPED, model_file
from screensr.ocr.cer import normalise
from screensr.video.indexed import IndexedVideo, first_frame

SOURCE = "source"
FULL_SIZE = "h265-full-size"
_PADDING_STEPS = (1, 2, 4, 6, 8)

log = logging.getLogger(__name__)


class Output(NamedTuple):
    """One method's result for one clip at one level: a file, or else one that is yet to be made
    by degrading the source and enlarging it with `model`, or by encoding it at full size."""

    method: str
    level: int | None
    path: Path | None = None
    model: str | None = None


@dataclass(frozen=True)
class Case:
    source: Path
    size: Size
    regions: Sequence[Region]
    outputs: list[Output]

    def by_frame(self) -> dict[int, list[int]]:
        """The numbers of the regions on each annotated frame, in the frames' order."""
        numbers: dict[int, list[int]] = {}
        for number, region in enumerate(self.regions):
            numbers.setdefault(region.frame, []).append(number)
        return dict(sorted(numbers.items()))


def annotated_cases(path: Path) -> list[Case]:
    def case(clip: Clip) -> Case:
        regions = [region for region in clip.regions if normalise(region.text)]
        return Case(clip.path(path.absolute().parent), clip.size, regions, [])

    cases = [case(clip) for clip in load_annotations(path).clips]
    if not any(case.regions for case in cases):
        raise ScreensrError(f"{path}: has no region with text")
    return [case for case in cases if case.regions]


def find_cases(annotations: Path | None, references: Sequence[Path]) -> list[Case]:
    if bool(annotations) == bool(references):
        raise ScreensrError("name the source clips with either --annotations or --reference")
    if annotations:
        return annotated_cases(annotations)
    return [
        Case(path.absolute(), first_frame(path).size, [], []) for path in find_media(references)
    ]


def add_methods(
    cases: Sequence[Case],
    folders: Sequence[Path],
    models: Sequence[str],
    protocol: Protocol,
    qps: Sequence[int] | None = None,
) -> None:
    """With neither folders nor models, the challenge's whole comparison."""
    if not folders and not models:
        models = ["lanczos", *SHIPPED]
        if cases[0].regions:
            for case in cases:
                case.outputs.append(Output(SOURCE, None, case.source))
                case.outputs.extend(Output(FULL_SIZE, level) for level in protocol.levels)
    for model in models:
        _add_model(cases, model, protocol)
    for folder in folders:
        _add_folder(cases, folder, qps and sorted(set(qps)))
    _check(cases)


def _add_model(cases: Sequence[Case], model: str, protocol: Protocol) -> None:
    if model not in KERNELS:
        model_file(model)
    name, model = Path(model).stem, os.path.abspath(model) if Path(model).suffix else model
    _claim(cases, name, model)
    for case in cases:
        case.outputs.extend(Output(name, level, model=model) for level in protocol.levels)


def _add_folder(cases: Sequence[Case], folder: Path, levels: Sequence[int] | None) -> None:
    """Every clip must be there at every level that any is, or at all of `levels`."""
    if not folder.is_dir():
        raise ScreensrError(f"{folder}: no such folder")
    method = Path(os.path.abspath(folder)).name
    _claim(cases, method, folder)
    keys = Counter(clip_key(case.source) for case in cases)
    files: dict[tuple[str, int | None], Path] = {}
    for file in find_media([folder], recursive=True):
        key, level = clip_key(file), level_of(file)
        if keys[key] > 1:
            raise ScreensrError(f"{file}: its name fits more than one of the clips")
        if keys[key] and (other := files.setdefault((key, level), file)) != file:
            raise ScreensrError(f"{file}: is for the same clip and QP as {other.name}")
    present = {level for _, level in files}
    if None in present and len(present) > 1 and not levels:
        unmarked = next(file for (_, level), file in files.items() if level is None)
        raise ScreensrError(f"{unmarked}: has no _qpNN in its name, but others in the folder do")
    wanted: Sequence[int | None] = levels or sorted(level for level in present if level is not None)
    for case in cases:
        for level in wanted or [None]:
            if (found := files.get((clip_key(case.source), level))) is None:
                at = "" if level is None else f" at QP {level}"
                raise ScreensrError(f"{folder}: has no output for {case.source.name}{at}")
            case.outputs.append(Output(method, level, found.absolute()))


def _claim(cases: Sequence[Case], method: str, subject: object) -> None:
    if any(output.method == method for output in cases[0].outputs):
        raise ScreensrError(f"{subject}: another method is already called {method}; rename one")


def check_picture(subject: object, size: Size, case: Case) -> None:
    """An output may overhang by the few pixels that made the source divisible by the scale."""
    if all(size != case.size.rounded_up(step) for step in _PADDING_STEPS):
        raise ScreensrError(f"{subject}: is {size}, but {case.source.name} is given as {case.size}")


def _check(cases: Sequence[Case]) -> None:
    for case in cases:
        last = max((region.frame for region in case.regions), default=0)
        for path in dict.fromkeys(output.path or case.source for output in case.outputs):
            with IndexedVideo(path) as video:
                check_picture(path, video.size, case)
                video.check_number(last)
    levels: dict[str, set[int | None]] = {}
    for output in cases[0].outputs:
        if output.method != SOURCE:
            levels.setdefault(output.method, set()).add(output.level)
    if len(set(map(frozenset, levels.values()))) > 1:
        log.warning("The methods have different QPs, so their overall figures do not compare.")
