"""A table's columns and cells, from where its words lie."""

import bisect
import itertools
import string
from collections.abc import Sequence
from statistics import median

import numpy as np

from screensr.core.frame import Box
from screensr.transcript.lines import Line, Word

_CROSSING = 0.15
"""The share of the rows in which a line may run across the edge between two columns."""
SPACE = 0.5
"""The widest space within a cell, as a share of the height."""

type Cells = list[list[Word]]


def split_columns(lines: Sequence[Line]) -> list[list[Line]]:
    """From the left, cut wherever no line crosses."""
    columns: list[list[Line]] = []
    right = 0
    for line in sorted(lines, key=lambda line: line.box):
        if not columns or line.box.left > right:
            columns.append([])
        columns[-1].append(line)
        right = max(right, line.box.right)
    return columns


def table_cells(rows: list[list[Line]]) -> list[tuple[Cells, list[Line]]] | None:
    """For each row, the words of each cell and the row itself. None if this is not a table."""
    rows = _without_ghosts(rows)
    edges = _edges(rows)
    table = [_cells(row, edges) for row in rows]
    columns = _without_stray_headings([list(column) for column in zip(*table, strict=True)])
    if len(rows) < 2 or len(columns) < 2:
        return None
    table = [list(cells) for cells in zip(*columns, strict=True)]
    result = list(zip(table, rows, strict=True))
    if _has_sheet_headings(table):
        return [(cells[1:], row) for cells, row in result[1:] if any(cells[1:])]
    return result


def middle(row: list[Line]) -> float:
    return median((line.box.top + line.box.bottom) / 2 for line in row)


def _without_ghosts(rows: list[list[Line]]) -> list[list[Line]]:
    """A rule or a codec's smear between two rows can read as a word, which would shift the rest."""
    if len(rows) < 5:
        return rows
    middles = np.array(list(map(middle, rows)))
    pitch, usual = np.median(np.diff(middles)), median(map(len, rows))
    squeezed = [False, *(middles[2:] - middles[:-2] < 1.4 * pitch), False]
    return [
        row
        for row, is_squeezed in zip(rows, squeezed, strict=True)
        if not is_squeezed or 2 * len(row) > usual or any(w.sure for ln in row for w in ln.words)
    ]


def _edges(rows: list[list[Line]]) -> list[float]:
    """The middle of each gap between columns."""
    columns = split_columns(list(itertools.chain(*rows)))
    spans = [(column[0].box.left, max(line.box.right for line in column)) for column in columns]
    between = [(first[1] + second[0]) / 2 for first, second in itertools.pairwise(spans)]
    return sorted(between + [edge for span in spans for edge in _crossed_edges(rows, *span)])


def _crossed_edges(rows: list[list[Line]], left: int, right: int) -> list[float]:
    """Edges that a few lines cross, where a cell overflows or two were found as one."""
    crossing, divided = np.zeros((2, right - left + 1), int)
    for row in rows:
        for box in phrases(row, SPACE):
            crossing[max(0, box.left - left) : max(0, box.right - left)] += 1
        boxes = [box.moved(-left, 0) for box in phrases(row, 1) if left <= box.left < right]
        for first, second in itertools.pairwise(boxes):
            divided[first.right : second.left] += 1
    score = divided * (crossing <= _CROSSING * len(rows))
    if score.max() < max(2, _CROSSING * len(rows)):
        return []
    best = np.flatnonzero(score == score.max())
    edge = left + int(best[len(best) // 2])
    return [*_crossed_edges(rows, left, edge), edge, *_crossed_edges(rows, edge, right)]


def phrases(row: list[Line], space: float) -> list[Box]:
    """The boxes of the runs of words that are less than `space` heights apart."""
    boxes = []
    for line in row:
        boxes.append(line.words[0].box)
        for box in (word.box for word in line.words[1:]):
            is_near = box.left - boxes[-1].right < space * line.box.size.height
            boxes.append(Box.enclosing([boxes.pop(), box]) if is_near else box)
    return boxes


def _cells(row: list[Line], edges: list[float]) -> Cells:
    cells: Cells = [[] for _ in range(len(edges) + 1)]
    for word in (word for line in row for word in line.words):
        cells[bisect.bisect(edges, (word.box.left + word.box.right) / 2)].append(word)
    return cells


def _without_stray_headings(columns: list[Cells]) -> list[Cells]:
    """A heading that is aligned otherwise than its values joins them."""
    for offset in (1, -1):
        for number, column in enumerate(columns):
            other = columns[number + offset] if 0 <= number + offset < len(columns) else None
            if other and any(other) and sum(map(bool, column)) == 1:
                row = next(row for row, cell in enumerate(column) if cell)
                if not any(other[: row + 1]) or (row < 2 and not other[row]):
                    other[row], column[row] = column[row], []
    return [column for column in columns if any(column)]


def _has_sheet_headings(table: list[Cells]) -> bool:
    """A spreadsheet's own A, B, C above its 1, 2, 3."""
    letters = "".join(word.text for cell in table[0] for word in cell).upper()
    numbered = sum(bool(cells[0]) and cells[0][0].text.isdigit() for cells in table[1:])
    is_alphabet = len(letters) > 1 and letters in string.ascii_uppercase
    return is_alphabet and not table[0][0] and 2 * numbered > len(table)
