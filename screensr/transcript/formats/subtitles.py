"""SubRip and WebVTT: one cue for each time at which text appears.

They are written directly, since subtitle libraries read the braces and backslashes of code as
styling.
"""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median_low

from screensr.transcript.model import Transcript

_SRT_MARKUP = re.compile(r"<(?=\s*[/\w])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)")
_WORD_JOINER = "\u2060"


def _stamp(seconds: float, point: str) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"


def _cues(transcript: Transcript, marks: bool, point: str) -> Iterator[tuple[str, str]]:
    """Each cue's times and text. It ends with most of its lines, not with a lasting footer."""
    for first, blocks in transcript.passages(marks):
        if rows := [row for block in blocks for row in block.rows if row.text]:
            end = median_low(ln.end for row in rows for ln in row.lines if ln.time == first.time)
            times = f"{_stamp(first.time, point)} --> {_stamp(end, point)}"
            yield times, "\n".join(row.text for row in rows)


def write_srt(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    """SubRip has no escapes, so an invisible character keeps players from seeing markup."""
    cues = [
        f"{number}\n{times}\n{_SRT_MARKUP.sub(rf'\g<0>{_WORD_JOINER}', text)}\n"
        for number, (times, text) in enumerate(_cues(transcripts[0], marks, ","), 1)
    ]
    path.write_text("\n".join(cues), "utf-8")


def write_vtt(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    cues = _cues(transcripts[0], marks, ".")
    blocks = [f"{times}\n{html.escape(text, quote=False)}\n" for times, text in cues]
    path.write_text("\n".join(["WEBVTT\n", *blocks]), "utf-8")
