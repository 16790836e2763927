"""The formats of a saved transcript. A new one is one file here and one line in the table."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from screensr.core.errors import ScreensrError
from screensr.core.files import atomic, check_target
from screensr.core.lazy import LazyTable

if TYPE_CHECKING:
    from screensr.transcript.model import Transcript

FORMATS: LazyTable[Callable[[Sequence[Transcript], Path, bool], None]] = LazyTable(
    {
        "txt": ".text:write",
        "json": ".json:write",
        "csv": ".csv:write",
        "srt": ".subtitles:write_srt",
        "vtt": ".subtitles:write_vtt",
        "pdf": ".pdf:write",
        "html": ".html:write",
    },
    __name__,
)
"""By suffix. A writer takes the transcripts, the path, and whether to mark unsure numbers."""

_ONE_RECORDING = {"srt", "vtt"}


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def check_output(path: Path, overwrite: bool, sources: Iterable[Path]) -> None:
    """Refuse, before any work, a path that the transcripts of `sources` cannot be saved to."""
    sources = list(sources)
    if format_of(path) not in FORMATS:
        raise ScreensrError(f"{path}: the name must end in .{', .'.join(FORMATS)}")
    if format_of(path) in _ONE_RECORDING and len(sources) > 1:
        raise ScreensrError(f"{path}: subtitles belong to one recording; write to a folder")
    check_target(path, overwrite, sources)


def save(transcripts: Sequence[Transcript], path: Path, marks: bool = True) -> None:
    """Into one file, which appears whole or not at all."""
    with atomic(path) as draft:
        FORMATS[format_of(path)](transcripts, draft, marks)
