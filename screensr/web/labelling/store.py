"""The annotation file, which other tabs and programs may change at any time."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from screensr.annotations.file import (
    Annotations,
    Clip,
    Region,
    format_annotations,
    load_annotations,
    relative_name,
)
from screensr.core.errors import as_user_error
from screensr.core.files import check_folder, exclusive, write_text
from screensr.core.frame import Size
from screensr.web.labelling.edits import identify, with_ids

type Frames = dict[int, dict[str, Region]]
"""A clip's regions, by frame number and id."""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class AnnotationStore:
    """Holds the file as it was last read. Use it inside `reading` or `writing`."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        check_folder(self.path.parent)
        self.revision = ""
        """Changes with the file's content. Empty until there is a file."""
        self._annotations = Annotations(version=1, clips=[])
        self._positions: dict[Path, int] = {}
        self._lock = threading.RLock()
        self._refresh()

    @property
    def is_missing(self) -> bool:
        """Whether the file was moved or deleted. The next `save` writes all of it again."""
        return bool(self.revision) and not self.path.exists()

    def _refresh(self) -> None:
        with as_user_error(self.path):
            revision = _digest(self.path.read_bytes()) if self.path.exists() else self.revision
        if revision != self.revision:
            self._annotations, self.revision = load_annotations(self.path), revision
            self._positions = {path.resolve(): n for n, path in enumerate(self.videos())}

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._lock:
            self._refresh()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Also keeps other screensr processes out."""
        with self._lock, exclusive(self.path), self.reading():
            yield

    def videos(self) -> list[Path]:
        return [clip.path(self.path.parent) for clip in self._annotations.clips]

    def clip(self, video: Path) -> Clip | None:
        with self._lock:
            position = self._positions.get(video.resolve())
            return None if position is None else self._annotations.clips[position]

    def frames(self, video: Path, only: set[int] | None = None) -> Frames:
        grouped: dict[int, list[Region]] = {number: [] for number in only or ()}
        for region in clip.regions if (clip := self.clip(video)) else ():
            if only is None or region.frame in only:
                grouped.setdefault(region.frame, []).append(region)
        return {number: identify(regions) for number, regions in grouped.items()}

    def save(self, changes: dict[Path, tuple[Size, Frames]]) -> None:
        """Write the file, with these frames' regions in place of those that it has."""
        clips, positions = list(self._annotations.clips), dict(self._positions)
        for video, ((width, height), frames) in changes.items():
            position = positions.setdefault(video.resolve(), len(clips))
            if position == len(clips):
                name = relative_name(video, self.path.parent)
                clips.append(Clip(video=name, width=width, height=height, regions=[]))
            regions = [region for region in clips[position].regions if region.frame not in frames]
            regions += [region for frame in frames.values() for region in with_ids(frame)]
            regions.sort(key=lambda region: region.frame)
            clips[position] = clips[position].model_copy(update={"regions": regions})
        updated = self._annotations.model_copy(update={"clips": clips})
        write_text(self.path.resolve(), text := format_annotations(updated))
        self._annotations, self._positions = updated, positions
        self.revision = _digest(text.encode(errors="replace"))
