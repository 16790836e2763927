"""Searching and saving transcripts whose lines are given."""

import csv
from pathlib import Path

import pysubs2
import pytest
from helpers import ffmpeg

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Correction
from screensr.transcript.lines import Line, Move, Word
from screensr.transcript.model import Transcript


def line(text, x=0, y=0, time=0, end=5, **more):
    """A word that ends in ? is unsure."""
    words = []
    for word in text.split():
        box = Box(x, y, x := x + 9 * len(word) + 7 * (len(words) % 2), y + 14)
        words.append(Word(text=word.rstrip("?"), box=box, sure=not word.endswith("?")))
        x += 5
    return Line.of(words).model_copy(update={"time": time, "end": end, "frame": time, **more})


def transcript(*lines):
    return Transcript(name="talk.mp4", width=640, height=360, lines=list(lines))


TALK = transcript(
    line("Le café à Zürich"),
    line("Total 253.86? of 4821", y=30, moves=(Move(2, 0, 100),)),
    line("The annual budqet?", time=5, end=9),
    line("review and the cost", y=20, time=5, end=9),
    line("来年の予算について", time=9, end=12),
)


@pytest.mark.parametrize(
    ("words", "times"),
    [
        ("CAFE a zurich", [0]),
        ("budget", [5]),
        ("budget review", [5]),
        ("予算", [9]),
        ("253.86", [0]),
        ("4827", []),
        ("482", []),
        ("most", []),
        ("annual cost", []),
        ("(.*)", []),
    ],
)
def test_search_forgives_a_letter_but_never_a_digit(words, times):
    assert [found.time for found in TALK.find(words)] == times


def test_text_marks_only_unsure_numbers():
    assert TALK.text().splitlines()[:5] == [
        "[frame 0, 0.0 s]",
        "Le café à Zürich",
        "Total 253.86[?] of 4821",
        "[frame 5, 5.0 s]",
        "The annual budqet",
    ]
    assert "[?]" not in TALK.text(marks=False)


def test_a_dragged_box_finds_words_where_they_have_moved():
    assert TALK.text(1, (0, 25, 120, 50)) == "Total 253.86[?]\n"
    assert TALK.text(3, (0, 25, 120, 50)) == ""
    assert TALK.text(3, (0, 125, 120, 150)) == "Total 253.86[?]\n"


def test_json_opens_again():
    correction = Correction(Box(0, 0, 9, 9), "tbe", "the", {"language": 2.0})
    saved = transcript(*TALK.lines, line("the", time=12, end=13, corrections=(correction,)))
    saved.save("talk.json")
    assert Transcript.load("talk.json") == saved
    assert '"before": "tbe"' in Path("talk.json").read_text("utf-8")
    with pytest.raises(ScreensrError, match="need the recording"):
        Transcript.load("talk.json").save("talk.pdf")
    Path("other.json").write_text("[1]")
    with pytest.raises(ScreensrError, match=r"other\.json: not a transcript"):
        Transcript.load("other.json")


def test_a_scrolled_table_is_one_table_whose_cells_are_not_formulas():
    rows = [["Item", "Sum"], ["=cmd()", "-4.50"], ["Glue", "12?"], ["Pens", "7"]]
    cells = [
        line(text, 200 * column, 24 * min(row, 2), time=row // 3, end=1 if row == 0 else 5)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    ]
    moved = [c.model_copy(update={"moves": (Move(1, 0, -24),)}) for c in cells[2:6]]
    transcript(*cells[:2], *moved, *cells[6:]).save("table.csv")
    found = list(csv.reader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert found == [rows[0], ["'=cmd()", "'-4.50"], ["Glue", "12[?]"], rows[3]]


@pytest.mark.parametrize("name", ["talk.srt", "talk.vtt"])
def test_subtitles_carry_the_times_and_stay_text(name):
    TALK.save(name)
    cues = pysubs2.load(name)
    assert [(cue.start, cue.end) for cue in cues] == [(0, 5000), (5000, 9000), (9000, 12000)]
    assert cues[0].plaintext == "Le café à Zürich\nTotal 253.86[?] of 4821"
    markup = "<b>x</b> --> a&b"
    transcript(line(markup)).save(name, overwrite=True)
    played = ffmpeg("-i", name, "-f", "ass", "-").decode()
    assert played.replace("\u2060", "").rstrip().endswith(f",,{markup}")


def test_saving_never_replaces_a_file_unasked():
    Path("notes.txt").write_text("mine")
    with pytest.raises(ScreensrError, match="already exists"):
        TALK.save("notes.txt")
    with pytest.raises(ScreensrError, match=r"must end in \.txt"):
        TALK.save("notes.docx")
    assert Path("notes.txt").read_text() == "mine"
