"""Word lists, as people save them."""

from pathlib import Path

import pytest

from screensr.correction.settings import read_words


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Müller\nRenée\n", "utf-8"),
        ("Mu\u0308ller\nRene\u0301e\n", "utf-8"),
        ('"MÜLLER";\r\n\r\nRenée,müller;12\r\n', "utf-8-sig"),
        ("Müller\tRenée", "utf-16"),
    ],
)
def test_every_form_of_a_list_gives_the_same_words(text, encoding):
    Path("words.txt").write_text(text, encoding)
    assert read_words(Path("words.txt")) == ("müller", "renée")
