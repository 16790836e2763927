"""Transcribing real video, through the real recogniser."""

import csv
import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from drawing import BLACK, recorded, write, written
from helpers import ffmpeg
from PIL import Image

from screensr.core.errors import Cancelled
from screensr.transcript.run import transcribe

LINES = ["Invoice 4827 is overdue", "Total amount 965", "Signed by the clerk", "Copies go to all"]


def read(pages, **options):
    return transcribe(recorded(pages), **{"model": "lanczos", "scale": 1} | options)


def spans(transcript):
    return [(line.text, line.time, line.end) for line in transcript.lines]


def with_pointer(page, x, y):
    page.draw.polygon([(x, y), (x, y + 17), (x + 11, y + 12)], (255,) * 3, BLACK)
    return page


def test_json_gives_words_with_boxes_in_the_enlarged_picture(cli):
    pages = [written(LINES[:1]), written(LINES[:2])]
    recorded(pages, options="-vf scale=180:100:flags=lanczos -qp 12")
    found = cli("transcribe", "in.mp4", "--scale", 2, "--json").json
    assert (found["width"], found["height"]) == (360, 200)
    lines = found["lines"]
    assert [(ln["frame"], ln["end"], ln["text"]) for ln in lines] == [
        (0, 2, LINES[0]),
        (1, 2, LINES[1]),
    ]
    for line, drawn in zip(lines, pages[1].lines, strict=True):
        assert np.abs(np.subtract(line["box"], drawn.box)).max() <= 3
        start = drawn.box.left + drawn.edges[drawn.text.rindex(" ") + 1]
        assert line["words"][-1]["box"][0] == pytest.approx(start, abs=3)
        assert 0 <= line["doubt"] < 1
    printed = cli("transcribe", "in.mp4", "--frame", 1, "--scale", 2, "--no-marks").out
    assert printed.splitlines() == ["[frame 1, 1.0 s]", *LINES[:2]]


def test_a_line_that_scrolls_comes_out_once():
    tops = [130, 100, 47, -15]
    transcript = read([written(LINES, top=top) for top in tops])
    assert spans(transcript) == [
        (LINES[0], 0, 3),
        (LINES[1], 0, 4),
        (LINES[2], 1, 4),
        (LINES[3], 2, 4),
    ]
    assert transcript.at(3)[0].box.top == pytest.approx(transcript.lines[1].box.top - 145, abs=1)


def test_a_repeated_line_is_listed_again_and_a_typed_one_once():
    screens = [
        ["PASSED", "run the"],
        ["PASSED", "run the second"],
        ["PASSED", "run the second test", "PASSED"],
    ]
    assert spans(read([written(texts) for texts in screens])) == [
        ("PASSED", 0, 3),
        ("run the second test", 2, 3),
        ("PASSED", 2, 3),
    ]


@pytest.mark.parametrize("ink", [0, 240])
def test_one_digit_that_changes_is_a_new_line(ink):
    texts = ["Total 1888", "Total 1838", "Total 1888"]
    transcript = read([written([text], ink=(ink,) * 3) for text in texts])
    assert spans(transcript) == [(text, n, n + 1) for n, text in enumerate(texts)]


def test_a_word_as_small_as_a_pointer_is_dated_to_when_it_appears():
    pages = [written([LINES[0], "", "", "OK"][:count]) for count in (1, 4, 4, 4)]
    assert spans(read(pages)) == [(LINES[0], 0, 4), ("OK", 1, 4)]


def test_a_line_that_sharpens_comes_out_at_its_best():
    pages = [written(["Balance 58,630.85 due"]) for _ in range(2)]
    pages[0].image = pages[0].image.resize((90, 50), Image.BOX).resize((360, 200), Image.BICUBIC)
    blurred = read(pages, frames=[0])
    assert not all(word.sure for line in blurred.lines for word in line.words)
    transcript = read(pages)
    assert spans(transcript) == [("Balance 58,630.85 due", 0, 2)]
    assert "[?]" not in transcript.text()


def slide(title, points, step, chart=False):
    page = written(points, (640, 360), top=90, pitch=36)
    write(page, 20, 25, title, 32)
    if chart:
        page.draw.ellipse(
            (380, 80, 500, 200) if chart == 1 else (300, 150, 420, 270), (40, 90, 160)
        )
    noise = np.random.default_rng(step).integers(0, 256, (6, 10), np.uint8)
    page.image.paste(Image.fromarray(noise).resize((128, 72), Image.BICUBIC), (512, 288))
    return with_pointer(page, 30 + 47 * step % 400, 60 + 53 * step % 250)


def test_slides_ignore_a_pointer_a_camera_building_up_and_going_back(page):
    first, second = ("Annual budget", LINES[:2]), ("Menge <b>und</b> Zahl", LINES[2:])
    shown = [(first[0], LINES[:1])] * 2 + [first] * 3 + [second] * 3 + [first] * 2
    pages = [slide(*content, step) for step, content in enumerate(shown)]
    pages += [slide("Shares", [], 10 + step, chart=1 + step // 2) for step in range(4)]
    transcript = read(pages)
    titles = [first[0], second[0], "Shares", "Shares"]
    assert [(s.time, s.title) for s in transcript.slides] == list(
        zip([0, 5, 10, 12], titles, strict=True)
    )
    assert [line.time for line in transcript.find("BUDGET")] == [0, 8]

    transcript.save("talk.pdf")
    pdf = pypdfium2.PdfDocument("talk.pdf")
    marks = [bookmark.get_title() for bookmark in pdf.get_toc()]
    assert marks[:2] == [f"0:00  {first[0]}", f"0:05  {second[0]}"]
    assert len(pdf) == len(marks) == 4
    text = " ".join(pdf[0].get_textpage().get_text_bounded().split())
    assert " ".join([first[0], *first[1]]) in text
    picture = pdf[2].render(640 / pdf[2].get_width()).to_pil().convert("RGB")
    assert picture.getpixel((440, 140)) == pytest.approx((40, 90, 160), abs=12)

    transcript.save("talk.html")
    page.goto(Path("talk.html").absolute().as_uri())
    assert page.locator("img").first.evaluate("image => image.naturalWidth") == 640
    page.fill("#search", "MÉNGE clerc")
    assert page.locator("section:visible h2").all_inner_texts() == [f"0:05 {second[0]}"]


def test_a_table_and_code_come_out_as_they_were_typed(cli):
    rows = [["Name", "Qty", "Price"], ["paper", "12", "4.50"], ["glue", "", "-1,204.25"]]
    code = ["for row in rows:", "    total += row.price", "", "print(total,  len(rows))"]
    page = written([], (400, 220))
    for y, cells in enumerate(rows):
        for x, text in enumerate(cells):
            write(page, 10 + 95 * x, 8 + 20 * y, text, 14)
    for y, text in enumerate(code):
        write(page, 10, 120 + 22 * y, str(41 + y), 15, "mono", (120,) * 3)
        write(page, 46, 120 + 22 * y, text, 15, "mono")
    page.image.save("in.png")
    options = ["in.png", "--model", "lanczos", "--scale", 1, "--no-marks"]
    assert cli("transcribe", *options, "-o", "table.csv").out == "table.csv\n"
    found = list(csv.reader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert found == [*rows[:2], ["glue", "", "'-1,204.25"]]
    assert cli("transcribe", *options, "--crop", "0,110,400,220").out.splitlines() == code


def test_times_are_the_recordings_whatever_its_clock_and_the_span(cli):
    recorded([written([text]) for text in LINES])
    ffmpeg("-i in.mp4 -c copy -output_ts_offset 3600", "late.ts")
    options = ["late.ts", "--model", "lanczos", "--scale", 1]
    assert cli("transcribe", *options, "--find", "total AMOUNT").out == f"1.0\t{LINES[1]}\n"
    lines = cli("transcribe", *options, "--start", 1.5, "--end", 3, "--json").json["lines"]
    assert [(ln["time"], ln["end"], ln["text"]) for ln in lines] == [
        (1.5, 2, LINES[1]),
        (2, 3, LINES[2]),
    ]


def test_several_inputs_go_on_past_a_bad_one(cli):
    Path("in").mkdir()
    for name, text in zip(["a.png", "c.png"], LINES, strict=False):
        written([text]).image.save(Path("in", name))
    Path("in/b.mp4").write_text("not a video")
    options = ["--model", "lanczos", "--scale", 1]
    result = cli("transcribe", "in", *options, "-o", "out", ok=False)
    assert "b.mp4" in result.err
    assert [p.read_text() for p in sorted(Path("out").iterdir())] == [f"{t}\n" for t in LINES[:2]]
    both = json.loads(cli("transcribe", "in/a.png", "in/c.png", *options, "--json").out)
    assert [t["lines"][0]["text"] for t in both["transcripts"]] == LINES[:2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--frame 99", "no frame 99"),
        ("--crop 0,0,900,40", "not inside"),
        ("--start 60", "before the start"),
        ("--every nan", "--every"),
        ("--engine other", "choose from"),
        ("--language zz", "language zz"),
        ("-o in.mp4 --overwrite", "must end in"),
        ("--find=", "words to find"),
    ],
)
def test_bad_options_are_refused(cli, clip, options, cause):
    cli("transcribe", clip, *options.split(), ok=False).refused(cause)


def test_other_scripts_are_read_or_named_and_leave_no_scraps(cli, monkeypatch):
    written(["Total 4821", "Улица Лесная, дом 48"]).image.save("in.png")
    command = ["transcribe", "in.png", "--model", "lanczos", "--scale", 1, "--no-marks"]
    if shutil.which("tesseract") and "rus" in subprocess.getoutput("tesseract --list-langs"):
        assert cli(*command).out.splitlines() == ["Total 4821", "Улица Лесная, дом 48"]
    monkeypatch.setenv("PATH", "")
    result = cli(*command)
    assert result.out == "Total 4821\n"
    assert "left out 1 line" in result.err


def test_a_model_with_memory_gets_every_frame_in_order():
    shades = []

    def model():
        return lambda rgb: shades.append(round(rgb.mean() / 50)) or rgb.repeat(2, 0).repeat(2, 1)

    pages = [written([]) for _ in range(5)]
    for number, page in enumerate(pages):
        page.image.paste((50 * number,) * 3, (0, 0, 360, 200))
    read(pages, model=model, frames=[3], scale=2)
    assert shades == [0, 1, 2, 3]


def test_progress_and_cancelling(clip):
    cancel, seen = threading.Event(), []

    def progress(done, total):
        seen.append((done, total))
        if done:
            cancel.set()

    with pytest.raises(Cancelled):
        transcribe(clip, model="lanczos", progress=progress, cancel=cancel)
    assert seen == [(0, 3), (1, 3)]


def test_transcribing_does_not_import_torch():
    written(LINES[:1], (280, 48)).image.save("in.png")
    script = "import screensr, sys; text = screensr.transcribe('in.png', scale=1).text()"
    script += "; print(text, 'torch' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split("\n") == [LINES[0], " False", ""]
