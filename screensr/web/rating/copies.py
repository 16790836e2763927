"""Clips as any browser plays them: H.264, nearly lossless, and alike for sources and outputs."""

import threading
from dataclasses import replace
from pathlib import Path

from screensr.benchmark.outputs import open_outputs
from screensr.benchmark.protocols import Protocol
from screensr.benchmark.study import Case, Output
from screensr.core.choices import Device
from screensr.core.machine import cores
from screensr.video.convert import pad, resize
from screensr.video.encoding import output_encoding
from screensr.video.indexed import IndexedVideo
from screensr.video.writer import write_video

_CRF = 6


class ViewingCopies:
    """Each is encoded into `folder` when it is first asked for."""

    def __init__(self, folder: Path, protocol: Protocol, device: Device) -> None:
        self._folder, self._protocol, self._device = folder, protocol, device
        self._files: dict[object, Path] = {}
        self._lock = threading.Lock()

    def file(self, case: Case, output: Output) -> Path:
        key = case.source, output.method, output.level
        with self._lock:
            if key not in self._files:
                path = self._folder / f"{len(self._files)}.mp4"
                self._encode(replace(case, outputs=[output]), path)
                self._files[key] = path
            return self._files[key]

    def _encode(self, case: Case, path: Path) -> None:
        [output], size = case.outputs, case.size.even()
        with (
            IndexedVideo(case.source) as source,
            open_outputs(case, self._protocol, self._device, cores(), not output.path) as made,
        ):
            index = source.index
            frames = (
                replace(resize(pad(frame, size), size), time=index.time(n) - index.time(0))
                for n, frame in zip(range(len(index)), made.frames(output), strict=False)
            )
            write_video(path, frames, output_encoding(crf=_CRF, speed="fastest"), source.track)
