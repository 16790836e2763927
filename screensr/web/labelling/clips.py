"""The clips that are being labelled, opened when they are needed."""

import os
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from screensr.core.errors import ScreensrError
from screensr.core.files import find_media
from screensr.core.frame import Frame, Size
from screensr.video.indexed import IndexedVideo, first_frame
from screensr.video.limits import check_file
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
        found = (Path(os.path.abspath(path)) for path in find_media(inputs))
        self.paths = list(dict.fromkeys(found)) or list(store.clips())
        if not self.paths:
            raise ScreensrError(f"{store.path.name}: lists no clips; name a video to label")
        for path in self.paths:
            check_file(path)
        self._open: OrderedDict[int, OpenClip] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, number: int) -> OpenClip:
        if not 0 <= number < len(self.paths):
            raise ScreensrError(f"there is no clip {number}")
        with self._lock:
            clip = self._open.pop(number, None) or self._checked(OpenClip(self.paths[number]))
            self._open[number] = clip
            if len(self._open) > _OPEN_CLIPS:
                self._open.popitem(last=False)
        return clip

    def _checked(self, clip: OpenClip) -> OpenClip:
        listed = self._store.clips().get(clip.path)
        if listed and listed.size != clip.size:
            raise ScreensrError(f"{clip.path}: is {clip.size}, but is annotated as {listed.size}")
        return clip
