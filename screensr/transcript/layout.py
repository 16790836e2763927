"""Reading order: a screen is cut into panes and columns until text, code or a table remains."""

import itertools
import re
from collections.abc import Sequence
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from screensr.ocr.lines import in_rows
from screensr.transcript.code import code_rows, count_line_numbers, fit_grid
from screensr.transcript.lines import Line, Word
from screensr.transcript.table import SPACE, middle, phrases, split_columns, table_cells

_BULLET = re.compile(r"[•·▪■●○◦►▶*]|\d{1,2}[.)]")
_PROSE_WORDS = 4
"""Two columns with more words a line than this are read one after the other, not as a table."""
_ALIGNED = 0.8
"""The share of a column's rows that must lie level with its neighbour's in a table."""

type Rows = list[list[Line]]


class Row(NamedTuple):
    cells: list[str]
    """One, except in a table."""
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\t".join(self.cells).rstrip()


class Block(NamedTuple):
    kind: Literal["text", "code", "table"]
    rows: list[Row]

    def since(self, time: float) -> Block:
        """The rows with a line that appeared then or later, and the blank ones that follow them."""
        kept, is_new = [], False
        for row in self.rows:
            is_new = any(line.time >= time for line in row.lines) if row.lines else is_new
            kept += [row] * is_new
        while kept and not kept[-1].lines:
            kept.pop()
        return self._replace(rows=kept)


def lay_out(lines: Sequence[Line], marks: bool = True) -> list[Block]:
    """The lines of one screen, in reading order. `marks` follows unsure numbers with `[?]`."""

    def spell(word: Word) -> str:
        return word.marked if marks else word.text

    def join(words: Sequence[Word]) -> str:
        return " ".join(map(spell, words))

    blocks = []
    for rows, is_grid in _regions(list(lines)) if lines else []:
        cells = table_cells(rows) if is_grid and not _is_list(rows) else None
        if (not cells or _has_one_full_column(rows)) and (code := code_rows(rows, spell)):
            blocks.append(Block("code", [Row([text], row) for text, row in code]))
        elif cells:
            blocks.append(Block("table", [Row(list(map(join, c)), row) for c, row in cells]))
        else:
            texts = (join([word for line in row for word in line.words]) for row in rows)
            blocks.append(Block("text", [Row([t], r) for t, r in zip(texts, rows, strict=True)]))
    return blocks


def reading_order(lines: list[Line]) -> list[Line]:
    return [line for rows, _ in _regions(lines) for line in _flat(rows)]


def _rows(lines: Sequence[Line]) -> Rows:
    return in_rows(lines, lambda line: line.box)


def _flat(rows: Rows) -> list[Line]:
    return list(itertools.chain(*rows))


def _regions(lines: list[Line]) -> list[tuple[Rows, bool]]:
    """Each region's rows, and whether they stand in several columns."""
    rows, columns = _rows(lines), split_columns(lines)
    parts = _panes(columns)
    if len(parts) == 1 and len(rows) > 1:
        is_numbered = count_line_numbers(rows) > 0.9 * len(rows)
        if code_rows(rows, str) if is_numbered else len(columns) == 1 and _is_one_listing(rows):
            return [(rows, len(columns) > 1)]
        if len(columns) > 1:
            cuts = _wide_gap(rows, 2.2)
        else:
            cuts = _wide_gap(rows, 3) or _grid_run(rows) or _wide_gap(rows, 1.3)
        if cuts == [0, len(rows)]:  # Columns, of which some lines were found as one.
            return [(rows, True)]
        parts = [_flat(rows[a:b]) for a, b in itertools.pairwise([0, *cuts, len(rows)]) if a < b]
    if len(parts) == 1:
        return [(rows, len(columns) > 1)]
    return [region for part in parts for region in _regions(part)]


def _is_one_listing(rows: Rows) -> bool:
    """Whether every paragraph keeps to one monospaced grid, which blank lines then do not cut."""
    steps = np.diff(list(map(middle, rows)))
    cuts = np.flatnonzero(steps > 1.3 * np.median(steps)) + 1
    paragraphs = [
        [word for line in _flat(rows[start:stop]) for word in line.words]
        for start, stop in itertools.pairwise([0, *cuts.tolist(), len(rows)])
    ]
    grid = fit_grid(list(itertools.chain(*paragraphs)))
    return grid is not None and not _wide_gap(rows, 3.4) and all(map(grid.holds, paragraphs))


def _has_one_full_column(rows: Rows) -> bool:
    """Besides any line numbers. A table has several."""
    full = [c for c in split_columns(_flat(rows)) if 2 * len(_rows(c)) > len(rows)]
    return len(full) < 2 or (len(full) == 2 and count_line_numbers(rows) > 0)


def _panes(columns: Rows) -> Rows:
    """Neighbouring columns are joined where they share their rows."""
    panes = [list(columns[0])]
    for column, following in itertools.zip_longest(columns[1:], columns[2:]):
        beside = _rows(column + (following or []))
        starts_code = count_line_numbers(beside) > 0.9 * len(beside) and code_rows(beside, str)
        if not starts_code and _share_rows(panes[-1], column):
            panes[-1] += column
        else:
            panes.append(list(column))
    return panes


def _share_rows(left: list[Line], right: list[Line]) -> bool:
    sides = _rows(left), _rows(right)
    words = [median(max(len(line.words) for line in row) for row in rows) for rows in sides]
    if min(words) > _PROSE_WORDS or _is_list(sides[1]):
        return False
    few, many = sorted((np.array(list(map(middle, rows))) for rows in sides), key=len)
    tolerance = 0.35 * median(line.box.size.height for line in left + right)
    return bool((np.abs(few[:, None] - many).min(1) <= tolerance).mean() >= _ALIGNED)


def _is_list(rows: Rows) -> bool:
    return 2 * sum(bool(_BULLET.fullmatch(row[0].words[0].text)) for row in rows) > len(rows)


def _wide_gap(rows: Rows, factor: float) -> list[int]:
    """The row after the widest gap, if that is `factor` times the usual one."""
    steps = np.diff(list(map(middle, rows)))
    return [int(steps.argmax()) + 1] if steps.max() > factor * np.median(steps) else []


def _grid_run(rows: Rows) -> list[int]:
    """The start and the end of the longest run of rows that one vertical gap divides."""
    width = max(line.box.right for row in rows for line in row)
    free = np.ones((len(rows), max(1, width)), bool)
    inside = ~free
    for number, row in enumerate(rows):
        for first, second in itertools.pairwise(phrases(row, 1)):
            inside[number, max(0, first.right) : max(0, second.left)] = True
        for box in phrases(row, SPACE):
            free[number, max(0, box.left) : max(0, box.right)] = False
    length, divided = np.zeros((2, free.shape[1]), int)
    best, run = 1, []
    for number in range(len(rows)):
        length = (length + 1) * free[number]
        divided = (divided + inside[number]) * free[number]
        if divided[column := divided.argmax()] > best:
            best, run = divided[column], [number + 1 - int(length[column]), number + 1]
    if not run:
        return []
    # Rows at either end that the gap merely passes, such as a title, are not part of it.
    start, stop = run
    while len(rows[start]) == 1 and _wide_gap(rows[start : start + 4], 1.3) == [1]:
        start += 1
    return [start, stop]
