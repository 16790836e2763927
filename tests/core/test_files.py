from pathlib import Path

import pytest

from screensr.core.errors import ScreensrError
from screensr.core.files import atomic, read_json, read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("video;text\r\nt.mp4;Größe 文\r\n", e)
            for e in ("utf-8", "utf-8-sig", "utf-16", "utf-32")
        ),
        ("video;text\r\nt.mp4;Größe\r\n", "cp1252"),
        ("video;text\r\nt.mp4;Année précédente, 12 €\r\n", "cp1252"),
        ("video;text\r\nt.mp4;señor año\r\n", "cp1252"),
    ],
)
def test_text_as_programs_save_it(text, encoding):
    Path("a.csv").write_bytes(text.encode(encoding))
    assert read_text(Path("a.csv")) == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("Итого", "cp1251"), ("売上の合計", "cp932"), ("Zażółć gęślą", "cp1250")]
)
def test_another_code_page_is_refused_not_misread(text, encoding):
    Path("a.csv").write_bytes(f"video;text\r\nt.mp4;{text}\r\n".encode(encoding))
    with pytest.raises(ScreensrError, match="save it as UTF-8"):
        read_text(Path("a.csv"))


def test_json_is_never_guessed_at():
    Path("a.json").write_bytes(b'"Gr\xf6\xdfe"')
    with pytest.raises(ScreensrError, match="not UTF-8"):
        read_json(Path("a.json"))


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    Path("a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(Path("a.txt")) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.txt", "old")]
