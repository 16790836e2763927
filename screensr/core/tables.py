"""CSV files as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from screensr.core.errors import ScreensrError
from screensr.core.files import read_text, write_text

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def column_key(name: str) -> str:
    return re.sub(r"[\s_\-]+", "", name).casefold()


@dataclass(frozen=True)
class Row:
    place: str
    """The file and the line, for messages."""
    cells: dict[str, str]

    def text(self, *names: str) -> str:
        """From the first of these columns that has a value."""
        values = (self.cells.get(column_key(name), "") for name in names)
        value = next((value for value in values if value.strip()), "")
        return value[1:] if value.startswith("'") and _FORMULA.match(value) else value

    def number(self, *names: str) -> float:
        """With a decimal point or comma. Callers' numbers are too small to have separators."""
        value = self.text(*names).strip().lstrip("'")
        try:
            number = float(value.replace(",", ".").replace("−", "-"))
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
    text = read_text(path)
    for separator in _SEPARATORS:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        try:
            for _, cells in zip(range(_TITLE_ROWS), reader, strict=False):
                header = list(map(column_key, cells))
                if all(any(column_key(name) in header for name in names) for names in wanted):
                    if twice := [key for key in header if key and header.count(key) > 1]:
                        raise ScreensrError(f"{path}: two columns are called {twice[0]}")
                    for cells in reader:
                        place = f"{path}: line {reader.line_num}"
                        if any(cell.strip() for cell in cells[len(header) :]):
                            raise ScreensrError(f"{place}: has more cells than there are columns")
                        if any(map(str.strip, cells)) and list(map(column_key, cells)) != header:
                            yield Row(place, dict(zip(header, cells, strict=False)))
                    return
        except csv.Error as error:
            raise ScreensrError(f"{path}: line {reader.line_num}: {error}") from None
    columns = ", ".join(" or ".join(names[:2]) for names in wanted)
    raise ScreensrError(f"{path}: has no heading with the columns {columns}")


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
