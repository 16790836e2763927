"""The frames of an output, read from its file or made by the protocol."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from screensr.benchmark.degradation import degrade_to_files
from screensr.benchmark.protocols import Protocol
from screensr.benchmark.study import Case, Output, check_picture
from screensr.core.choices import Device
from screensr.core.errors import as_user_error
from screensr.core.frame import Box, Frame
from screensr.inference.doubt import open_doubt
from screensr.inference.upscaler import Upscaler
from screensr.video.convert import crop
from screensr.video.indexed import IndexedVideo
from screensr.video.reader import VideoReader


@dataclass(frozen=True)
class MethodOutputs:
    case: Case
    protocol: Protocol
    device: Device
    threads: int
    folder: Path

    def stream(self, output: Output) -> Path:
        """Where the protocol's encoded input for this output is."""
        full_size = output.path is None and output.model is None
        return self.folder / f"{output.level}{'-full' if full_size else ''}.mp4"

    def kilobits_a_second(self, output: Output) -> float:
        with VideoReader(self.stream(output)) as reader:
            packets = [(packet.size, packet.duration or 0) for packet in reader.packets()]
            size, duration = map(sum, zip(*packets, strict=True))
            return float(size * 8 / 1000 / (duration * reader.time_base))

    def frames(self, output: Output, numbers: Iterable[int] | None = None) -> Iterator[Frame]:
        """All of them, or those with these rising numbers, at the source's size."""
        with IndexedVideo(output.path or self.stream(output)) as video:
            frames = video.frames() if numbers is None else map(video.frame, numbers)
            if output.model is not None:
                upscaler = Upscaler(
                    output.model,
                    scale=self.protocol.scale,
                    wrap=self.protocol.spherical,
                    device=self.device,
                    threads=self.threads,
                )
                frames = upscaler.map(frames)
            for frame in frames:
                check_picture(video.path, frame.size, self.case)
                yield crop(frame, Box.at(0, 0, self.case.size))

    def doubts(self, output: Output) -> list[float]:
        """The model's doubt in each region; none if it has no doubt."""
        if output.model is None or (doubt := open_doubt(output.model)) is None:
            return []
        doubts: dict[int, float] = {}
        with IndexedVideo(self.stream(output)) as video:
            size = video.size.times(self.protocol.scale)
            for frame, numbers in self.case.by_frame().items():
                boxes = [self.case.regions[number].rectangle for number in numbers]
                found = doubt.of_lines(video.frame(frame), boxes, size)
                doubts.update(zip(numbers, found, strict=True))
        return [doubts[number] for number in sorted(doubts)]


@contextmanager
def open_outputs(
    case: Case, protocol: Protocol, device: Device, threads: int, whole: bool
) -> Iterator[MethodOutputs]:
    """Degrades the source as far as its last annotated frame; or `whole`, and then also for the
    outputs that are files, whose bit rates this gives."""
    with (
        as_user_error("temporary folder"),
        tempfile.TemporaryDirectory(prefix="screensr-") as folder,
    ):
        outputs = MethodOutputs(case, protocol, device, threads, Path(folder))
        targets = {
            outputs.stream(output): protocol.degradation(
                output.level, None if output.path or output.model else 1
            )
            for output in case.outputs
            if output.level is not None and (whole or output.path is None)
        }
        if targets:
            stop = None if whole else max(region.frame for region in case.regions) + 1
            with IndexedVideo(case.source) as source:
                degrade_to_files(source, targets, protocol.spherical, stop)
        yield outputs


open_renditions = open_outputs
