"""Between this project's annotations of clips, and other tools' annotations of pictures."""

import itertools
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from screensr.annotations import spreadsheet
from screensr.annotations.file import (
    VERSION,
    Annotations,
    load_annotations,
    parse_annotations,
    relative_name,
    save_annotations,
)
from screensr.annotations.formats import FORMAT_NAMES, FORMATS
from screensr.annotations.formats.picture import Mark, Picture, Sample
from screensr.core.errors import ScreensrError
from screensr.core.files import check_target, read_json, read_text, write_text
from screensr.core.frame import Box, Size
from screensr.video.convert import to_rgb
from screensr.video.images import Screenshot, write_image
from screensr.video.indexed import IndexedVideo

_SUFFIXES = (".json", ".txt", ".csv", ".tsv")
_PPOCRLABEL_STATE = ("fileState.txt", "rec_gt.txt")
_FRAME_NAME = re.compile(r"(?P<video>.+\.\w+)\.frame(?P<frame>\d{1,10})\.(?:png|jpg)")

log = logging.getLogger(__name__)


def convert_annotations(
    inputs: Sequence[Path],
    output: Path,
    to: str | None = None,
    source_format: str | None = None,
    size: Size | None = None,
    media: Path | None = None,
    overwrite: bool = False,
) -> Annotations:
    """`output` is a folder for another tool's format, and otherwise a file."""
    to = to or ("csv" if output.suffix.lower() == ".csv" else "screensr")
    for name in (to, source_format or to):
        if name not in FORMAT_NAMES:
            raise ScreensrError(f"format {name}: choose from {', '.join(FORMAT_NAMES)}")
    folder = output if to in FORMATS else output.parent
    annotations = import_annotations(inputs, folder, source_format, size, media)
    if to in FORMATS:
        export_annotations(annotations, folder, to, overwrite)
    else:
        check_target(output, overwrite, inputs)
        (spreadsheet.write if to == "csv" else save_annotations)(output, annotations)
    return annotations


def _detect_format(path: Path) -> str:
    first = read_text(path).lstrip().partition("\n")[0].partition("\r")[0].strip()
    is_json = first.startswith(("{", "[")) or path.suffix.lower() == ".json"
    sample = Sample(path.name, first, read_json(path) if is_json else None)
    if sample.has("clips"):
        return "screensr"
    name = next((name for name in FORMATS if FORMATS[name].recognises(sample)), None)
    if name is None and is_json:
        raise ScreensrError(f"{path}: not an annotation format that screensr knows")
    return name or "csv"


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = [f for f in sorted(path.glob("[!.]*")) if f.suffix.lower() in _SUFFIXES]
        if path.is_dir() and not inside:
            raise ScreensrError(f"{path}: the folder holds no annotation files")
        yield from (file for file in inside or [path] if file.name not in _PPOCRLABEL_STATE)


def _pictures(path: Path, name: str) -> list[Picture]:
    try:
        return list((spreadsheet if name == "csv" else FORMATS[name]).read(path))
    except KeyError as error:
        raise ScreensrError(f"{path}: as {name}, it lacks {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ScreensrError(f"{path}: as {name}: {error}") from None


def import_annotations(
    paths: Sequence[Path],
    folder: Path,
    format_name: str | None = None,
    size: Size | None = None,
    media: Path | None = None,
) -> Annotations:
    """Read files of any format into annotations whose clips are named relative to `folder`.

    `media` is where the clips are, if not beside the files; `size` serves where a file states
    none and the picture is not to be found.
    """
    merged: dict[str, Any] = {"version": VERSION}
    clips: dict[str, dict[str, Any]] = {}
    for path in _files(paths):
        name, home = format_name or _detect_format(path), media or path.parent
        if name == "screensr":
            own = load_annotations(path)
            merged |= own.model_extra or {}
            for clip in own.clips:
                video, fields = (
                    relative_name(clip.path(home), folder),
                    clip.model_dump(exclude_unset=True),
                )
                entry = clips.setdefault(video, fields | {"video": video, "regions": []})
                entry["regions"] += fields["regions"]
            continue
        for picture in _pictures(path, name):
            _add(clips, picture, path, home, folder, size)
        parse_annotations({"version": VERSION, "clips": list(clips.values())[-1:]}, path)
    return parse_annotations(merged | {"clips": list(clips.values())}, paths[0])


def _add(
    clips: dict[str, dict[str, Any]],
    picture: Picture,
    path: Path,
    home: Path,
    folder: Path,
    default_size: Size | None,
) -> None:
    if not isinstance(picture.name, str) or not picture.name or "\0" in picture.name:
        raise ScreensrError(f"{path}: a picture has no name")
    name, frame = picture.name.replace("\\", "/"), picture.frame or 0
    if picture.frame is None and (found := _FRAME_NAME.fullmatch(Path(name).name)):
        video = (
            _find(found["video"], [home, folder, home.absolute().parent]) or folder / found["video"]
        )
        frame = int(found["frame"])
    else:
        video = _find(name, [home]) or home / name
    key = relative_name(video, folder)
    if key not in clips:
        size = picture.size
        if size is None and (
            shown := _find(name, [path.parent]) or _find(video.name, [video.parent])
        ):
            with IndexedVideo(shown) as opened:
                size = opened.size
        if (size := size or default_size) is None:
            raise ScreensrError(
                f"{path}: does not state the size of {picture.name}, which is not beside it; "
                "give its folder as `media`, or its `size`"
            )
        clips[key] = {"video": key, "width": size.width, "height": size.height, "regions": []}
        parse_annotations({"version": VERSION, "clips": [clips[key]]}, path)
    clip = clips[key]
    for box, text, origin in picture.marks:
        # Outlines drawn by hand often overshoot the picture's edge a little.
        inside = box & Box(0, 0, int(clip["width"]), int(clip["height"]))
        region = {
            "frame": frame,
            "box": inside if 2 * inside.area >= box.area > 0 else box,
            "text": text,
        }
        clip["regions"].append(region | ({"origin": origin} if origin else {}))


def _find(name: str, folders: Sequence[Path]) -> Path | None:
    places = [folder / part for folder in folders for part in (name, Path(name).name)]
    return next((place for place in places if os.path.isfile(place)), None)


def export_annotations(
    annotations: Annotations, folder: Path, format_name: str, overwrite: bool
) -> None:
    """Write the format's files into `folder`, with the annotated frames as PNG pictures.

    The clips must be named relative to `folder`.
    """
    pictures: dict[str, tuple[Path, int, Picture]] = {}
    for clip in annotations.clips:
        source = clip.path(folder)
        for region in sorted(clip.regions, key=lambda region: region.frame):
            name = f"{source.name}.frame{region.frame:06}.png"
            entry = pictures.setdefault(name, (source, region.frame, Picture(name, clip.size)))
            if entry[0] != source:
                raise ScreensrError(f"{source}: another clip has the same file name")
            entry[2].marks.append(Mark(region.rectangle, region.text, region.origin))
    files = FORMATS[format_name].write([picture for _, _, picture in pictures.values()], folder)
    for name in [*files, *pictures]:
        check_target(folder / name, overwrite)
    for source, entries in itertools.groupby(pictures.values(), lambda entry: entry[0]):
        if not os.path.isfile(source):
            log.warning(f"{source}: not found, so its annotations are written without pictures")
            continue
        with IndexedVideo(source) as video:
            for _, frame, picture in entries:
                write_image(folder / picture.name, Screenshot(to_rgb(video.frame(frame))))
    for name, text in files.items():
        write_text(folder / name, text)
