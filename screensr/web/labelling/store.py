"""The annotation file, changed one frame at a time without overwriting anyone else's work."""

import hashlib
import threading
from pathlib import Path
from typing import Any

from screensr.annotations.file import (
    Annotations,
    Clip,
    format_annotations,
    load_annotations,
    parse_annotations,
    relative_name,
)
from screensr.core.errors import as_user_error
from screensr.core.files import check_folder, exclusive, write_text
from screensr.core.frame import Size

Regions = list[dict[str, Any]]


class ConflictError(Exception):
    """The frame's regions in the file are not the ones that the change was made to."""

    def __init__(self, current: Regions) -> None:
        self.current = current


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class AnnotationStore:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        check_folder(self.path.parent)
        self._annotations = Annotations(version=1, clips=[])
        self._revision = ""
        self._lock = threading.RLock()
        self.read()

    def _stamp(self) -> str:
        """A file that was deleted keeps its stamp, and is written again at the next change."""
        with as_user_error(self.path):
            if not self.path.exists():
                return self._revision
            return _digest(self.path.read_bytes())

    def read(self) -> tuple[Annotations, str]:
        """As the file is now, and a mark that changes when it does."""
        with self._lock:
            if (stamp := self._stamp()) != self._revision:
                self._annotations, self._revision = load_annotations(self.path), stamp
            return self._annotations, self._revision

    def clips(self) -> dict[Path, Clip]:
        return {clip.path(self.path.parent): clip for clip in self.read()[0].clips}

    def replace(self, video: Path, size: Size, frame: int, before: Regions, after: Regions) -> None:
        """Put `after` in place of the frame's regions, provided that they still are `before`."""
        with self._lock, exclusive(self.path):
            clips = self.clips()
            name = relative_name(video, self.path.parent)
            blank = Clip(video=name, width=size.width, height=size.height, regions=[])
            clip = clips.get(video, blank)
            current = [
                r.model_dump(mode="json", exclude_unset=True)
                for r in clip.regions
                if r.frame == frame
            ]
            after = [region | {"frame": frame} for region in after]
            if current not in (before, after):  # The latter is a retry whose answer was lost.
                raise ConflictError(current)
            fields = clip.model_dump(exclude_unset=True, exclude={"regions"}) | {"regions": after}
            [changed] = parse_annotations({"version": 1, "clips": [fields]}, self.path.name).clips
            regions = [region for region in clip.regions if region.frame != frame] + changed.regions
            changed.regions = sorted(regions, key=lambda region: region.frame)
            updated = self._annotations.model_copy(
                update={"clips": [*(clips | {video: changed}).values()]}
            )
            write_text(self.path.resolve(), text := format_annotations(updated))
            self._annotations, self._revision = updated, _digest(text.encode(errors="replace"))
