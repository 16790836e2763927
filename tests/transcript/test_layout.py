"""Reading order, code and tables, from the boxes of rendered words."""

import re
from random import Random

import pytest
from drawing import pen

from screensr.core.frame import Box
from screensr.transcript.layout import lay_out
from screensr.transcript.lines import Line, Word

CODE = """\
def total(rows, rate=3):
    result = 0  # so far

    for row in rows:
        result += row.price * rate
    return (
        result
    )""".splitlines()
TABLE = [
    ["Item", "Count", "Price"],
    ["Copy paper", "12", "4.50"],
    ["Glue", "", "1,204.25"],
    ["Toner", "348", "-89.00"],
    ["Pens", "65", ""],
]


def line(x, y, text, kind="sans", right=False, jitter=lambda: 0):
    font = pen(15, kind)
    x -= font.width(text) * right
    spans = ((m[0], font.width(text[: m.start()])) for m in re.finditer(r"\S+", text))
    return Line.of(
        [
            Word(
                text=word,
                box=Box(x + at + 1 + jitter(), y, x + at + font.width(word) - 1 + jitter(), y + 14),
                sure=True,
            )
            for word, at in spans
        ]
    )


def editor(x, code=CODE, numbers=True, jitter=lambda: 0):
    lines = [line(x, 20 * n, t, "mono", jitter=jitter) for n, t in enumerate(code) if t]
    gutter = [line(x - 18, 20 * n, str(n + 97), "mono", True) for n in range(len(code))]
    return lines + gutter * numbers


def sheet(x, y, rows=TABLE):
    return [
        line(x + 150 * column, y + 24 * row, text, right=column > 0)
        for row, cells in enumerate(rows)
        for column, text in enumerate(cells)
        if text
    ]


def texts(lines):
    return [row.text for block in lay_out(lines) for row in block.rows]


@pytest.mark.parametrize("numbers", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_code_keeps_its_spaces_and_loses_its_line_numbers(seed, numbers):
    random = Random(seed)
    lines = editor(random.randint(60, 400), numbers=numbers, jitter=lambda: random.randint(-1, 1))
    random.shuffle(lines)
    assert texts(lines) == CODE


def test_line_numbers_give_the_margin_when_every_line_is_indented():
    assert texts(editor(80, CODE[1:])) == CODE[1:]


def test_panes_are_read_one_after_the_other():
    files = ["main.py", "table.py", "notes.txt", "setup.cfg", "README.md"]
    lines = [line(10, 7 + 27 * n, name) for n, name in enumerate(files)] + editor(200)
    title = "A title that runs across the list of files and the code"
    assert texts([line(10, -40, title), *lines]) == [title, *files, *CODE]


def test_columns_of_prose_are_not_a_table():
    left = [f"Line {n} of the left column goes here" for n in "abc"]
    right = [f"And line {n} on the right follows it" for n in "abc"]
    lines = [line(x, 20 * n, t) for x, c in ((0, left), (330, right)) for n, t in enumerate(c)]
    assert texts(lines) == left + right


def test_a_table_keeps_its_empty_cells_and_leaves_its_title_out():
    title, table = lay_out([line(0, 0, "Supplies that were bought this year"), *sheet(0, 50)])
    assert (title.kind, table.kind) == ("text", "table")
    assert [row.cells for row in table.rows] == TABLE


def test_a_spreadsheets_own_headings_are_dropped():
    numbered = [["", "A", "B", "C"], *([str(n + 1), *row] for n, row in enumerate(TABLE))]
    [table] = lay_out(sheet(0, 0, numbered))
    assert [row.cells for row in table.rows] == TABLE


def test_two_cells_that_were_found_as_one_are_parted():
    rows = [[f"Row {n}", f"{n * 37}", f"{n}.25"] for n in range(3, 12)]
    lines = sheet(0, 0, rows)
    lines[4:6] = [Line.of([*lines[4].words, *lines[5].words])]
    assert [row.cells for row in lay_out(lines)[0].rows] == rows


def test_a_heading_joins_values_that_are_aligned_otherwise():
    lines = sheet(0, 0, [["Item", ""], ["Glue", "12"], ["Pens", "7"], ["Ink", "30"]])
    [table] = lay_out([*lines, line(70, 0, "Count")])
    assert [row.text for row in table.rows] == ["Item\tCount", "Glue\t12", "Pens\t7", "Ink\t30"]


def test_bullets_stay_with_their_lines():
    points = ["Costs fell", "Sales rose again", "Staff stayed"]
    lines = [line(x, 30 * n, t) for n, p in enumerate(points) for x, t in ((0, "•"), (40, p))]
    assert texts(lines) == [f"• {point}" for point in points]


@pytest.mark.parametrize("seed", range(20))
def test_any_scatter_of_words_comes_out_whole(seed):
    random = Random(seed)
    words = [f"w{n}x" for n in range(random.randint(1, 60))]
    place = lambda: random.randrange(0, 500, random.choice([1, 20, 100]))  # noqa: E731
    lines = [line(place(), place(), word, random.choice(["sans", "mono"])) for word in words]
    assert sorted(" ".join(texts(lines)).split()) == sorted(words)
