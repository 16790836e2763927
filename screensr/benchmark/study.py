"""What is to be scored: the clips, and each method's output for them. Checked before any work."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from screensr.annotations.file import Region, load_annotations
from screensr.benchmark.levels import Level
from screensr.benchmark.naming import clip_key, level_of, short_names
from screensr.benchmark.protocols import Protocol
from screensr.core.errors import ScreensrError
from screensr.core.files import find_media
from screensr.core.frame import Box, Size
from screensr.inference.catalog import WHOLE_SCALE_MODELS
from screensr.inference.spec import ModelLike, ModelSpec, resolve
from screensr.ocr.cer import normalise
from screensr.video.indexed import IndexedVideo, first_frame

SOURCE = "source"
FULL_SIZE = "h265-full-size"

type Models = Sequence[ModelLike] | Mapping[str, ModelLike]
"""A mapping gives each model the name of its row."""


class Output(NamedTuple):
    """One method's result for one clip at one level: a file, or else one that is yet to be made
    by degrading the source and enlarging it with `model`, or by encoding it at full size."""

    method: str
    level: Level | None
    path: Path | None = None
    model: ModelSpec | None = None


@dataclass(frozen=True)
class Case:
    """A source clip, its annotated text, and every output to compare with it."""

    source: Path
    name: str
    """The file's name, with as many folders as tell it from the other sources."""
    size: Size
    regions: Sequence[Region] = ()
    outputs: list[Output] = field(default_factory=list)

    def by_frame(self) -> dict[int, list[int]]:
        """The numbers of the regions on each annotated frame, in the frames' order."""
        numbers: dict[int, list[int]] = {}
        for number, region in enumerate(self.regions):
            numbers.setdefault(region.frame, []).append(number)
        return dict(sorted(numbers.items()))

    def screen(self, protocol: Protocol, output: Output, size: Size) -> Box:
        """Where a frame of the output, of this size, shows the source."""
        if (box := protocol.screen(output.level, size, self.size)) is None:
            subject = output.path or self.source
            raise ScreensrError(f"{subject}: is {size}, but {self.name} is given as {self.size}")
        return box


def annotated_cases(path: Path) -> list[Case]:
    clips = load_annotations(path).clips
    sources = [clip.path(path.absolute().parent) for clip in clips]
    cases = [
        Case(source, name, clip.size, regions)
        for clip, source, name in zip(clips, sources, short_names(sources), strict=True)
        if (regions := [region for region in clip.regions if normalise(region.text)])
    ]
    if not cases:
        raise ScreensrError(f"{path}: has no region with text")
    return cases


def find_cases(annotations: Path | None, references: Sequence[Path]) -> list[Case]:
    if bool(annotations) == bool(references):
        raise ScreensrError("name the source clips with either `annotations` or `references`")
    if annotations:
        return annotated_cases(annotations)
    sources = list(dict.fromkeys(Path(os.path.abspath(path)) for path in find_media(references)))
    return [
        Case(source, name, first_frame(source).size)
        for source, name in zip(sources, short_names(sources), strict=True)
    ]


def add_methods(
    cases: Sequence[Case],
    folders: Sequence[Path],
    models: Models,
    protocol: Protocol,
    levels: Sequence[Level] | None = None,
) -> None:
    """With neither folders nor models, the whole comparison. A folder is scored at the `levels`
    given, or else at those that it has."""
    if not folders and not models:
        models = ["lanczos", *WHOLE_SCALE_MODELS] + ["camera"] * (protocol.content != "screen")
        if cases[0].regions:
            full_size = protocol.levels if protocol.unit != "route" else ()
            for case in cases:
                case.outputs.append(Output(SOURCE, None, case.source))
                case.outputs.extend(Output(FULL_SIZE, level) for level in full_size)
    for name, model in (
        models.items() if isinstance(models, Mapping) else ((None, m) for m in models)
    ):
        spec = resolve(model)
        method = _claim(cases, name or spec.name)
        for case in cases:
            case.outputs.extend(Output(method, level, model=spec) for level in protocol.levels)
    for folder in folders:
        _add_folder(cases, folder, protocol, protocol.levels if levels else ())
    for case in cases:
        _check(case, protocol)


def _claim(cases: Sequence[Case], method: str) -> str:
    if any(output.method == method for output in cases[0].outputs):
        raise ScreensrError(f"{method}: two methods have this name; rename one")
    return method


def _add_folder(
    cases: Sequence[Case], folder: Path, protocol: Protocol, levels: Sequence[Level]
) -> None:
    """Every clip must be there at every level that any is, or at all of `levels`."""
    if not os.path.isdir(folder):
        raise ScreensrError(f"{folder}: no such folder")
    method, files = _claim(cases, Path(os.path.abspath(folder)).name), _match_files(cases, folder)
    for (_, level), file in files.items():
        if (
            level is not None
            and (not levels or level in levels)
            and not protocol.has_unit_of(level)
        ):
            raise ScreensrError(f"{file}: is not named for this protocol; choose a `protocol`")
    present = dict.fromkeys(level for _, level in files if level is not None)
    unmarked = next((file for (_, level), file in files.items() if level is None), None)
    if unmarked and present and not levels:
        raise ScreensrError(f"{unmarked}: has no _qpNN in its name, but others in the folder do")
    ordered = [level for level in protocol.levels if level in present]
    wanted: Sequence[Level | None] = levels or (
        ordered if protocol.unit == "route" else sorted(present)
    )
    for case in cases:
        for level in wanted or [None]:
            if (found := files.get((case.name, level))) is None:
                at = "" if level is None else f" at {protocol.unit} {level}"
                raise ScreensrError(f"{folder}: has no output for {case.name}{at}")
            case.outputs.append(Output(method, level, found.absolute()))


def _match_files(cases: Sequence[Case], folder: Path) -> dict[tuple[str, Level | None], Path]:
    """By the name of its case and its level. Sources of one file name go by their folders."""
    names: dict[str, list[str]] = {}
    for case in cases:
        names.setdefault(clip_key(case.source), []).append(case.name)
    files: dict[tuple[str, Level | None], Path] = {}
    for file in find_media([folder], recursive=True):
        if not (namesakes := names.get(clip_key(file))):
            continue
        fitting = [
            n
            for n in namesakes
            if f"/{file.parent.as_posix()}/".endswith(f"/{n[: n.rfind('/') + 1]}")
        ]
        if len(fitting := fitting or namesakes) != 1:
            raise ScreensrError(f"{file}: its name fits more than one of the clips")
        if (other := files.setdefault((fitting[0], level_of(file)), file)) != file:
            raise ScreensrError(f"{file}: is for the same clip and QP as {other.name}")
    return files


def _check(case: Case, protocol: Protocol) -> None:
    last = max((region.frame for region in case.regions), default=0)
    source = Output(SOURCE, None, case.source)
    for output in dict.fromkeys(output if output.path else source for output in case.outputs):
        with IndexedVideo(output.path or case.source) as video:
            case.screen(protocol, output, video.size)
            video.check_number(last)
