"""Text in other languages, for desktops to be drawn in."""

import gettext
import re
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from screensr.synth.words import Words

_LOCALES = Path("/usr/share/locale")
_PROGRAMS = "gtk30 gtk30-properties glib20 apt dpkg shared-mime-info PackageKit".split()
"""Whose translations give real phrases, on a machine that has them."""
_PLACEHOLDERS = re.compile(r"\(_\w\)|%[-#$.'\d]*[lz]*[a-zA-Z]|<[^>]*>|_|^.*\x04")
_PHRASE_SHARE = 0.7
_LONGEST_UNSPACED = 12


def _coded(encoding: str, first: int, last: int) -> str:
    """Rows of a national character set, each of which puts its commonest characters together."""
    codes = (bytes([row, cell]) for row in range(first, last + 1) for cell in range(0xA1, 0xFF))
    characters = (code.decode(encoding, "replace") for code in codes)
    return "".join(character for character in characters if character.isalpha())


class Script(NamedTuple):
    locales: tuple[str, ...]
    letters: str
    """What made-up words are drawn from, each as often as it stands here."""
    probe: str
    """A font must have these characters."""
    is_wide: bool = False
    """Its characters are square, and its words short."""


SCRIPTS = {
    "accented": Script(
        ("de", "fr", "es", "pl", "cs", "pt_BR", "tr", "sv"),
        "aeinorstludhcmgp" * 6 + "äöüßéèêàçñáíóúãõåøąęłśżźćńčřšžěůğış",
        "ßéąłřğ",
    ),
    "cyrillic": Script(("ru", "uk"), "оеаинтсрвл" * 2 + "кмдпуяыьгзбчйхжшюцщэфъё", "жё"),
    "greek": Script(("el",), "αοιετσνη" * 2 + "υρπκμλωδγχθφβξζψςάέήίόύώ", "λέ"),
    "chinese": Script(("zh_CN", "zh_TW"), _coded("gb2312", 0xB0, 0xD7), "这们设", True),
    "japanese": Script(
        ("ja",), _coded("euc_jp", 0xA4, 0xA5) * 20 + _coded("euc_jp", 0xB0, 0xCF), "あア込", True
    ),
    "korean": Script(("ko",), _coded("euc_kr", 0xB0, 0xC8), "한글", True),
}


@cache
def _phrases(locale: str) -> list[str]:
    """For "en", the programs' own messages, which every translation lists."""
    phrases: set[str] = set()
    for program in _PROGRAMS:
        language = "de" if locale == "en" else locale
        translations = gettext.translation(program, _LOCALES, [language], fallback=True)
        catalog = getattr(translations, "_catalog", {})
        texts = catalog if locale == "en" else catalog.values()
        phrases |= {_PLACEHOLDERS.sub("", text) for text in texts if isinstance(text, str)}
    return sorted({" ".join(text.split()) for text in phrases if 2 < len(text.strip()) < 200})


class TranslatedWords(Words):
    """Real phrases where this machine has translations, among made-up words that cover the rest of
    the script. With no `script`, it adds real English phrases to the built-in ones."""

    def __init__(self, random: Random, garbled: float, script: Script | None, real: bool) -> None:
        super().__init__(random, garbled)
        self._script = script
        locale = random.choice(script.locales) if script else "en"
        self._phrases = _phrases(locale) if real else []

    def _phrase(self) -> list[str]:
        random, script = self.random, self._script
        if self._phrases and random.random() < _PHRASE_SHARE:
            text = random.choice(self._phrases)
        elif script:
            lengths = (2, 5) if script.is_wide else (2, 9)
            words = (random.choices(script.letters, k=random.randint(*lengths)) for _ in range(6))
            text = " ".join(map("".join, words)).capitalize()
        else:
            text = super().sentence()
        longest = _LONGEST_UNSPACED if script and script.is_wide else len(text)
        return re.findall(rf"\S{{1,{longest}}}", text) or [super().noun()]

    def noun(self) -> str:
        return self.random.choice(self._phrase()) if self._script else super().noun()

    def verb(self) -> str:
        return self._phrase()[0][:10] if self._script else super().verb()

    def sentence(self) -> str:
        return " ".join(self._phrase())

    def label(self) -> str:
        if not self._script and self.random.random() < 0.6:
            return super().label()
        return " ".join(self._phrase()[: self.random.randint(1, 3)])
