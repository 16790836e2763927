"""CSV files."""

from pathlib import Path
from random import Random

import pytest

from screensr import ScreensrError
from screensr.core.tables import read_table, write_table


def texts(content):
    Path("t.csv").write_text(content, newline="")
    return [row.text("text") for row in read_table(Path("t.csv"), [["id"], ["text"]])]


@pytest.mark.parametrize(
    "rows",
    ['"Save as\n3,Open\n4,Close\n', '"Save\n3,Open\n4,"Close\n', '"Save\n3,"a, b"\n', '"Save\n'],
)
def test_a_stray_quote_is_refused_at_its_line(rows):
    with pytest.raises(ScreensrError, match=r"t\.csv: line 3: .* is not closed"):
        texts(f"id,text\n1,New\n2,{rows}")


def test_quotes_that_are_closed_or_inside_a_cell_are_text():
    assert texts('id;text\r1;"a\nb"\r2;27" screen\r') == ["a\nb", '27" screen']


def test_any_text_survives_writing_and_reading():
    chance = Random(0)
    cells = [
        "".join(chance.choices("a,;\t|\"'=- \n", k=chance.randrange(8))) + "z" for _ in range(500)
    ]
    write_table(Path("t.csv"), [["id", "text"], *enumerate(cells)])
    assert [row.text("text") for row in read_table(Path("t.csv"), [["id"], ["text"]])] == cells
