"""Transcribing several recordings, so that one bad file does not stop the rest."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from screensr.core.errors import Cancelled, ScreensrError
from screensr.core.files import find_media
from screensr.transcript.formats import check_output, format_of, save
from screensr.transcript.model import Transcript

log = logging.getLogger(__name__)


class Batch:
    """Checks every output before any work.

    Args:
        inputs: Files, and folders of them.
        output: One file for all the transcripts, a folder for a file each, or None.
        suffix: The format of the files in a folder.
    """

    def __init__(
        self, inputs: Sequence[Path], output: Path | None, suffix: str, overwrite: bool, marks: bool
    ) -> None:
        self._sources, self._marks = find_media(inputs), marks
        self.several = self._sources != list(inputs[:1])
        self._targets: dict[Path, list[Path]] = {}
        if output and (output.is_dir() or not output.suffix):
            stems = Counter(source.stem.casefold() for source in self._sources)
            for source in self._sources:
                name = source.name if stems[source.stem.casefold()] > 1 else source.stem
                target = output / f"{name}.{suffix.removeprefix('.')}"
                self._targets.setdefault(target, []).append(source)
        elif output:
            self._targets[output] = self._sources
        for target, sources in self._targets.items():
            check_output(target, overwrite, sources)
        self.format = next(map(format_of, self._targets), None)
        self.written: list[Path] = []
        self.failed: list[Path] = []

    def run(self, read: Callable[[Path], Transcript]) -> list[Transcript]:
        """Each file is saved as soon as its recordings are read."""
        transcripts = []
        for target, sources in self._targets.items() or [(None, self._sources)]:
            group = [found for source in sources if (found := self._attempt(read, source))]
            if target and group:
                save(group, target, self._marks)
                self.written.append(target)
            transcripts += group
        return transcripts

    def _attempt(self, read: Callable[[Path], Transcript], source: Path) -> Transcript | None:
        try:
            return read(source)
        except ScreensrError as error:
            if not self.several or isinstance(error, Cancelled):
                raise
            log.error(error)
            self.failed.append(source)
            return None
