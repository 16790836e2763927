"""CSV: one region to a row."""

from collections.abc import Iterator
from pathlib import Path

from screensr.annotations.file import Annotations
from screensr.annotations.formats.picture import Mark, Picture
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Size
from screensr.core.tables import read_table, write_table

_EDGES = ("left", "top", "right", "bottom")


def read(path: Path) -> Iterator[Picture]:
    for row in read_table(path, [[name] for name in ("video", "frame", *_EDGES, "text")]):
        if not Path(video := row.text("video").strip()).suffix:
            raise ScreensrError(f"{row.place}: {video!r} is not a video's file name")
        size = Size(row.whole("width"), row.whole("height")) if row.text("width") else None
        picture = Picture(video, size, frame=0)
        if row.text("frame", "text", *_EDGES):  # A clip with no regions has a row of its own.
            origin = row.text("origin").strip().lower() or None
            text = row.text("text").replace("\r\n", "\n").replace("\r", "\n")
            picture.frame = row.whole("frame")
            picture.marks.append(Mark(Box(*map(row.whole, _EDGES)), text, origin))
        yield picture


def write(path: Path, annotations: Annotations) -> None:
    rows: list[list[object]] = [["video", "width", "height", "frame", *_EDGES, "text", "origin"]]
    for clip in annotations.clips:
        regions = [[r.frame, *r.box, r.text, r.origin or ""] for r in clip.regions]
        rows += [[clip.video, *clip.size, *region] for region in regions or [[""] * 7]]
    write_table(path, rows)
