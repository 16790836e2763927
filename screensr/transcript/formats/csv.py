"""The tables, in their rows and columns. Without any table, the text in one column."""

from collections.abc import Sequence
from pathlib import Path

from screensr.core.tables import write_table
from screensr.transcript.model import Transcript


def write(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    rows: list[list[str]] = []
    for transcript in transcripts:
        passages = [blocks for _, blocks in transcript.passages(marks)]
        tables = [[block for block in blocks if block.kind == "table"] for blocks in passages]
        if not any(tables):
            rows += [row.cells for blocks in passages for block in blocks for row in block.rows]
        for blocks in tables:
            for number, block in enumerate(blocks):
                # Later rows of as many columns continue a table, as when a sheet scrolls.
                if rows and (number or len(rows[-1]) != len(block.rows[0].cells)):
                    rows.append([])
                rows += [row.cells for row in block.rows]
    write_table(path, rows)
