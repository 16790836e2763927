"""What correction must leave alone."""

import pytest

from screensr.correction.protection import may_change


@pytest.mark.parametrize(
    "text",
    [
        "1,204.50", "$5", "l00", "2O31", "March", "Tuesday,", "seven", "example.com", "a@b",
        "C:\\x", "会议", "слово", "https://a", "deadbeef", "snake_case", "5 MB", "113 msec.",
        "3 Mareh 2031",
    ],
)  # fmt: skip
def test_what_is_never_changed(text):
    tokens = text.split()
    assert not any(may_change(tokens, n) for n in range(len(tokens)))


@pytest.mark.parametrize("word", ["moming", "(Müller),", "don't", "well-known"])
def test_words_of_prose_may_change(word):
    assert may_change(["the", word], 1)
