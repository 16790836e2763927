"""The clips that are being labelled, opened when they are needed."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from screensr.core.errors import ScreensrError
from screensr.core.files import find_media
from screensr.core.frame import Frame, Size
from screensr.video.indexed import IndexedVideo, first_frame
from screensr.web.labelling.store import AnnotationStore
from screensr.web.labelling.suggestions import FrameSample

_OPEN_CLIPS = 3
_RECENT_PIXELS = 30 * 1920 * 1080


class OpenClip:
    """Safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        self.path, self._first = path, first_frame(path)
        self.size: Size = self._first.size
        self._video: IndexedVideo | None = None
        self._sample: FrameSample | None = None
        self._reading, self._sampling = threading.RLock(), threading.Lock()

    @property
    def video(self) -> IndexedVideo:
        with self._reading:
            if self._video is None:
                self._video = IndexedVideo(self.path, _RECENT_PIXELS // self._first.box.area)
            return self._video

    def frame(self, number: int) -> Frame:
        """The first one shows while the file is still being indexed."""
        if number == 0:
            return self._first
        with self._reading:
            frame = self.video.frame(number)
        if frame.size != self.size:
            raise ScreensrError(f"{self.path}: frame {number} is {frame.size}, not {self.size}")
        return frame

    def suggest(self, taken: Sequence[int], count: int, only_novel: bool = True) -> list[int]:
        # With a decoder of its own, so that stepping through frames need not wait for it.
        with self._sampling, IndexedVideo(self.path, index=self.video.index) as video:
            self._sample = self._sample or FrameSample(video)
            return self._sample.suggest(video, taken, count, only_novel)


class Clips:
    """Those given, or else those that the annotation file lists."""

    def __init__(self, inputs: Sequence[Path], store: AnnotationStore) -> None:
        self._store = store
        given = {path.resolve(): path.absolute() for path in find_media(inputs)}
        self.paths = list(given.values()) or store.videos()
        if not self.paths:
            cause = "lists no clips" if store.path.exists() else "no such file"
            raise ScreensrError(f"{store.path.name}: {cause}; name a video to label")
        self._open: OrderedDict[int, OpenClip] = OrderedDict()
        self._lock = threading.Lock()

    def path(self, number: int) -> Path:
        if not 0 <= number < len(self.paths):
            raise ScreensrError(f"there is no clip {number}")
        return self.paths[number]

    def open(self, number: int) -> OpenClip:
        path = self.path(number)
        listed = self._store.clip(path)
        with self._lock:
            clip = self._open[number] = self._open.get(number) or OpenClip(path)
            self._open.move_to_end(number)
            if len(self._open) > _OPEN_CLIPS:
                self._open.popitem(last=False)
        if listed and listed.size != clip.size:
            raise ScreensrError(f"{path}: is {clip.size}, but is annotated as {listed.size}")
        return clip

    def annotated_frames(self, number: int) -> list[int]:
        with self._store.reading():
            listed = self._store.clip(self.path(number))
        return sorted({region.frame for region in listed.regions}) if listed else []
