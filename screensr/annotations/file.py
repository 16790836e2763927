"""The annotation file: which text stands where, on which frame of which clip."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from screensr.core.errors import ScreensrError
from screensr.core.files import read_json, write_text
from screensr.core.frame import Box, Size
from screensr.core.validation import first_problem
from screensr.video.limits import MAX_SIDE

VERSION = 1
MAX_TEXT = 20_000

Origin = Literal["person", "ocr", "render"]


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    return value


def _file_name(name: str) -> str:
    if "\0" in name:
        raise ValueError("is not a file name")
    return name


def _joined(folder: Path | str, name: str) -> Path:
    """Backslashes are read as Windows wrote them."""
    return Path(os.path.normpath(Path(folder, name.replace("\\", "/"))))


def _same_place(first: Path, second: Path) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


Whole = Annotated[int, Field(ge=0, lt=2**31), BeforeValidator(_not_boolean)]
Side = Annotated[int, Field(gt=0, le=MAX_SIDE), BeforeValidator(_not_boolean)]


class _Record(BaseModel):
    model_config = ConfigDict(extra="allow")


class Region(_Record):
    frame: Whole = Field(description="Counts decoded frames from 0, in presentation order.")
    box: tuple[Whole, Whole, Whole, Whole] = Field(
        description="Left, top, right, bottom in the clip's pixels; the last two are exclusive."
    )
    text: str = Field(max_length=MAX_TEXT, description="May hold several lines.")
    origin: Origin | None = Field(None, description="`ocr` is not yet confirmed by a person.")

    @property
    def rectangle(self) -> Box:
        return Box(*self.box)

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if not self.rectangle.area:
            raise ValueError(f"the box {list(self.box)} is empty; it is left, top, right, bottom")
        return self


class Clip(_Record):
    video: Annotated[str, AfterValidator(_file_name)] = Field(
        min_length=1, description="A video or a screenshot, relative to the annotation file."
    )
    width: Side
    height: Side
    regions: list[Region]

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    def path(self, folder: Path) -> Path:
        """Of the clip, for an annotation file in `folder`, which may be a symbolic link."""
        plain = _joined(folder, self.video)
        if ".." not in self.video:
            return plain
        real = _joined(os.path.realpath(folder), self.video)
        # Older files name clips as if no folder were a link.
        is_plain = os.path.exists(plain) and not os.path.exists(real)
        return plain if is_plain or _same_place(plain, real) else real

    @model_validator(mode="after")
    def _holds_regions(self) -> Self:
        for number, region in enumerate(self.regions, 1):
            if region.box[2] > self.width or region.box[3] > self.height:
                raise ValueError(
                    f"region {number}: the box {list(region.box)} leaves the {self.size} picture"
                )
        return self


class Annotations(_Record):
    """Text regions in video clips."""

    version: Literal[1]
    clips: list[Clip]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        seen = set()
        for clip in self.clips:
            if _joined("", clip.video) in seen:
                raise ValueError(f"clip {clip.video}: is listed twice")
            seen.add(_joined("", clip.video))
        return self


def relative_name(path: Path, folder: Path) -> str:
    """What an annotation file in `folder` calls the clip at `path`."""
    try:
        name = os.path.relpath(path, folder)
        if ".." in name and not _same_place(_joined(real := os.path.realpath(folder), name), path):
            name = os.path.relpath(Path(os.path.realpath(path.parent), path.name), real)
    except ValueError:  # It is on another of Windows' drives.
        name = os.path.abspath(path)
    return Path(name).as_posix()


def parse_annotations(data: Any, subject: object) -> Annotations:
    if not isinstance(data, dict):
        raise ScreensrError(f"{subject}: not an annotation file; `screensr convert` reads others")
    try:
        return Annotations.model_validate(data)
    except ValidationError as error:
        place, cause = first_problem(error)
        raise ScreensrError(": ".join([str(subject), *_describe(place, data), cause])) from None


def _describe(place: Sequence[int | str], data: Any) -> list[str]:
    """("clips", 0, "regions", 2, "box", 1) as the clip's name, "region 3" and "box"."""
    words: list[str] = []
    for step in place:
        if isinstance(step, str):
            words.append(step)
        elif words == ["clips"]:
            clip = data["clips"][step]
            name = clip.get("video") if isinstance(clip, dict) else None
            words = [f"clip {name if name and isinstance(name, str) else step + 1}"]
        elif words[-1] == "regions":
            words[-1] = f"region {step + 1}"
    return words


def load_annotations(path: Path) -> Annotations:
    return parse_annotations(read_json(path), path)


def format_annotations(annotations: Annotations) -> str:
    """One region to a line, so that files stay small and their diffs readable."""

    def line(record: BaseModel, without: str = "") -> str:
        fields = record.model_dump(exclude_unset=True, exclude={without})
        return json.dumps(fields, ensure_ascii=False)

    def nest(record: BaseModel, key: str, items: list[str], indent: str) -> str:
        body = ",".join(f"\n{indent}{item}" for item in items)
        return f'{line(record, key)[:-1]}, "{key}": [{body}]}}'

    clips = [nest(c, "regions", list(map(line, c.regions)), "  ") for c in annotations.clips]
    return nest(annotations, "clips", clips, " ") + "\n"


def save_annotations(path: Path, annotations: Annotations) -> None:
    write_text(path, format_annotations(annotations))
