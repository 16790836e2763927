"""The frames of an output, read from its file or made by the protocol."""

import tempfile
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from screensr.benchmark.protocols import Protocol
from screensr.benchmark.study import Case, Output
from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Frame
from screensr.inference.doubt import open_doubt
from screensr.inference.upscaler import Upscaler
from screensr.video.convert import crop, resize
from screensr.video.indexed import IndexedVideo
from screensr.video.reader import VideoReader


@dataclass(frozen=True)
class MethodOutputs:
    """Of one case. `folder` holds the degraded copies of its source."""

    case: Case
    protocol: Protocol
    device: Device
    threads: int
    folder: Path

    def degraded(self, output: Output) -> Path:
        """The protocol's encoding of the source for this output."""
        return self.folder / f"{output.level}{'-full' if _is_full_size(output) else ''}.mp4"

    def kilobits_a_second(self, output: Output) -> float:
        with VideoReader(self.degraded(output)) as reader:
            packets = [(packet.size, packet.duration or 0) for packet in reader.packets()]
            size, duration = map(sum, zip(*packets, strict=True))
            return float(size * 8 / 1000 / (duration * reader.time_base))

    def frames(self, output: Output, numbers: Collection[int] | None = None) -> Generator[Frame]:
        """All of them, or those with these rising numbers, at the source's size.

        A model with memory is also given the earlier frames that it needs, in order.
        """
        with IndexedVideo(output.path or self.degraded(output)) as video:
            wanted = needed = range(len(video)) if numbers is None else numbers
            if output.model:
                needed = output.model.frames_needed(wanted)
            frames: Iterator[Frame] = map(video.frame, needed)
            if output.model:
                frames = Upscaler(
                    output.model,
                    size=self.protocol.padded_size(self.case.size),
                    wrap=self.protocol.spherical,
                    device=self.device,
                    threads=self.threads,
                ).map(frames)
            for number, frame in zip(needed, frames, strict=True):
                if number in wanted:
                    shown = crop(frame, self.case.screen(self.protocol, output, frame.size))
                    yield resize(shown, self.case.size, subsample=shown.subsampled)

    def doubts(self, output: Output) -> list[float]:
        """The model's doubt in each region; none if it has no doubt."""
        if output.model is None or (doubt := open_doubt(output.model)) is None:
            return []
        case, large = self.case, self.protocol.padded_size(self.case.size)
        screen = case.screen(self.protocol, output, large)
        boxes = [
            r.rectangle.stretched(case.size, screen.size).moved(*screen[:2]) for r in case.regions
        ]
        doubts: dict[int, float] = {}
        with IndexedVideo(self.degraded(output)) as video:
            for frame, numbers in case.by_frame().items():
                found = doubt.of_lines(video.frame(frame), [boxes[n] for n in numbers], large)
                doubts.update(zip(numbers, found, strict=True))
        return [doubts[number] for number in sorted(doubts)]


def _is_full_size(output: Output) -> bool:
    return output.path is None and output.model is None


@contextmanager
def _named_after(case: Case, folder: str) -> Iterator[None]:
    """A temporary file's name tells a user nothing."""
    try:
        yield
    except ScreensrError as error:
        if not str(error).startswith(folder):
            raise
        cause = str(error).removeprefix(folder).partition(": ")[2]
        raise ScreensrError(f"{case.source}: cannot be degraded: {cause}") from error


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
        stop = None if whole else max((region.frame for region in case.regions), default=0) + 1
        for full_size in (False, True):
            targets = {
                outputs.degraded(output): output.level
                for output in case.outputs
                if output.level is not None and _is_full_size(output) == full_size
                if whole or output.path is None
            }
            if targets:
                with IndexedVideo(case.source) as source, _named_after(case, folder):
                    protocol.write(source, targets, stop, 1 if full_size else None)
        yield outputs
