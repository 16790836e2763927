"""CSV files as people and spreadsheets save them."""

import csv
import io
import itertools
import math
import re
from _csv import Reader
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import read_text, write_text

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


@lru_cache(maxsize=256)
def column_key(name: str) -> str:
    return re.sub(r"[\s_\-]+", "", name).casefold()


@dataclass(frozen=True)
class Row:
    place: str
    """The file and the line, for messages."""
    cells: dict[str, str]

    def text(self, *names: str) -> str:
        """From the first of these columns that has a value."""
        for name in names:
            if (value := self.cells.get(column_key(name), "")).strip():
                return value[1:] if value.startswith("'") and _FORMULA.match(value) else value
        return ""

    def number(self, *names: str) -> float:
        """With a decimal point or comma. Callers' numbers are too small to have separators."""
        value = self.text(*names).strip().lstrip("'")
        try:
            number = float(normalize("NFKC", value).replace(",", ".").replace("−", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ScreensrError(f"{self.place}: {names[0]} should be a number, not {value!r:.40}")
        return number

    def whole(self, name: str) -> int:
        value = self.text(name).strip().lstrip("'")
        if not (found := re.fullmatch(r"\+?(\d{1,10})(?:[.,]0{1,2})?", value)):
            raise ScreensrError(
                f"{self.place}: {name} should be a whole number with no separators, "
                f"not {value!r:.40}"
            )
        return int(found[1])


def read_table(path: Path, wanted: Sequence[Sequence[str]]) -> Iterator[Row]:
    """The rows under the first line that has, for each entry of `wanted`, one of its names."""
    lines = io.StringIO(read_text(path), newline="").readlines()
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with as_user_error(path, csv.Error):
            for cells in itertools.islice(reader, _TITLE_ROWS):
                header = list(map(column_key, cells))
                if all(any(column_key(name) in header for name in names) for names in wanted):
                    yield from _rows(path, lines, reader, header)
                    return
    columns = ", ".join(" or ".join(names[:2]) for names in wanted)
    raise ScreensrError(f"{path}: has no heading with the columns {columns}")


def _rows(path: Path, lines: list[str], reader: Reader, header: list[str]) -> Iterator[Row]:
    if twice := [key for key in header if key and header.count(key) > 1]:
        raise ScreensrError(f"{path}: two columns are called {twice[0]}")
    while (start := reader.line_num) < len(lines):
        place = f"{path}: line {start + 1}"
        try:
            cells = next(reader)
            # The lenient reader lets a stray quote take in all the rows after it.
            if reader.line_num > start + 1 or (cells[-1:] and cells[-1].endswith("\n")):
                next(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
        except csv.Error:
            raise ScreensrError(
                f'{place}: a cell starts with " and is not closed; a quote in a text is written '
                'twice, as in """Save"" it"'
            ) from None
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ScreensrError(f"{place}: has more cells than there are columns")
        if any(map(str.strip, cells)) and list(map(column_key, cells)) != header:
            yield Row(place, dict(zip(header, cells, strict=False)))


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which reading drops."""
    text = io.StringIO()
    for row in rows:
        cells = [f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row]
        # Quotes keep leading spaces, and stop other separators from splitting a cell.
        risky = any(isinstance(c, str) and re.search(r"^\s|[;\t|]", c) for c in cells)
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL).writerow(
            cells
        )
    write_text(path, text.getvalue(), "utf-8-sig")


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """As aligned columns of plain text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
