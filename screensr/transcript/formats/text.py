"""Plain text: each line under the time at which it appears."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from screensr.transcript.model import Transcript


def text_rows(transcript: Transcript, marks: bool, doubt: bool = False) -> Iterator[str]:
    """`doubt` starts each row with the highest doubt of its lines, and a tab."""
    for first, blocks in transcript.passages(marks):
        if blocks and not transcript.still:
            yield f"[frame {first.frame}, {first.time:.1f} s]"
        for row in (row for block in blocks for row in block.rows):
            doubts = [line.doubt for line in row.lines if line.doubt is not None]
            if not doubt:
                yield row.text
            elif row.text:
                yield (f"{max(doubts):.2f}" if doubts else "-") + f"\t{row.text}"


def write(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        for transcript in transcripts:
            if len(transcripts) > 1:
                print(f"[{transcript.name}]", file=file)
            file.writelines(f"{row}\n" for row in text_rows(transcript, marks))
