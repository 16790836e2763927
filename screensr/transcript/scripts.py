"""Reading the scripts that the project's own recogniser can only name."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from screensr.core.frame import Box, Pixels
from screensr.ocr.engine import Ocr
from screensr.ocr.engines import open_engine
from screensr.ocr.engines.tesseract import installed_languages
from screensr.ocr.lines import TextLine, read_boxes

HAN = "Han"
UNKNOWN = "unknown"
_LETTERS = {
    HAN: re.compile("[\u3040-\u30ff\u3400-\u9fff]"),
    "Cyrillic": re.compile("[\u0400-\u052f]"),
    "Greek": re.compile("[\u0370-\u03ff]"),
    "Hangul": re.compile("[\uac00-\ud7af]"),
}
_LETTERS[UNKNOWN] = re.compile("|".join(letters.pattern for letters in _LETTERS.values()))
_TESSERACT_LANGUAGES: dict[str, tuple[str, ...]] = {
    "Cyrillic": ("rus", "ukr", "bul", "srp"),
    "Greek": ("ell",),
    "Hangul": ("kor",),
}
_TESSERACT_LANGUAGES[UNKNOWN] = sum(_TESSERACT_LANGUAGES.values(), ())
_LEGIBLE = 0.6

log = logging.getLogger(__name__)


def count_letters(script: str, text: str) -> int:
    return len(_LETTERS[script].findall(text))


class ScriptReader:
    """Chinese and Japanese by RapidOCR; Cyrillic, Greek and Korean by Tesseract, if it has them.

    Attributes:
        unread: How many lines of each script it could not read.
    """

    def __init__(self, rapid: Ocr) -> None:
        self._engines: dict[str, Ocr | None] = {HAN: rapid}
        self.unread: Counter[str] = Counter()

    def read(self, script: str, page: Pixels, boxes: Sequence[Box]) -> list[TextLine | None]:
        """None where the engine is missing, or does not find that script legible there."""
        if script not in self._engines:
            languages = _installed(script)
            languages += ["eng"] * (bool(languages) and "eng" in installed_languages())
            self._engines[script] = (
                open_engine("tesseract", "+".join(languages)) if languages else None
            )
        if (engine := self._engines[script]) is None:
            return [None] * len(boxes)
        return [
            line if line.confidence >= _LEGIBLE and count_letters(script, line.text) else None
            for line in read_boxes(engine, page, boxes)
        ]


def _installed(script: str) -> list[str]:
    wanted = _TESSERACT_LANGUAGES.get(script, ())
    return [language for language in installed_languages() if language in wanted] if wanted else []


def report_unread(subject: object, unread: Mapping[str, int]) -> None:
    for script, count in unread.items():
        lines = f"{count} line{'s' * (count > 1)}"
        if script == UNKNOWN:
            advice = "too blurred, or in another script: name its `language` for `engine` tesseract"
        elif script == HAN or _installed(script):
            advice = f"in {script} script, too blurred to read"
        else:
            language = _TESSERACT_LANGUAGES[script][0]
            advice = (
                f"in {script} script; install Tesseract with its {language} data "
                f"(on Debian or Ubuntu: apt install tesseract-ocr-{language})"
            )
        log.warning(f"{subject}: left out {lines} {advice}")
