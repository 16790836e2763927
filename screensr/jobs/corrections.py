"""The log of corrected words that lies beside a result."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from screensr.core.errors import as_user_error
from screensr.core.files import log_path
from screensr.core.frame import Frame
from screensr.jobs.options import Options

if TYPE_CHECKING:
    from screensr.correction.log import Log


class CorrectionLog:
    """Does nothing for a job that corrects no text, which then starts without pydantic."""

    def __init__(self, options: Options) -> None:
        self._log: Log | None = None
        if options.correction:
            from screensr.correction import log

            self._log = log.Log()

    def watch(self, frames: Iterable[Frame], zero: Fraction = Fraction(0)) -> Iterator[Frame]:
        """Pass on consecutive frames, whose times count from `zero`, and note their words."""
        return self._log.watch(frames, zero) if self._log else iter(frames)

    def add_log_of(self, video: Path) -> None:
        if self._log:
            from screensr.correction.log import load_log

            self._log.changes += load_log(log_path(video)).changes

    def take_lines(self) -> Iterator[str]:
        """Each word that was noted since the last call, as JSON."""
        while self._log and self._log.changes:
            yield self._log.changes.pop(0).model_dump_json(exclude={"end", "moves"})

    def save_beside(self, video: Path) -> None:
        """The log of an earlier video of that name would mislead, so it goes in any case."""
        with as_user_error(path := log_path(video)):
            if self._log:
                self._log.save(path)
            elif path.is_file():
                path.unlink()
