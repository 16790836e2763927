"""What a user can choose about text correction. Reading this needs no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from screensr.core.choices import LANGUAGE_MODEL, Device
from screensr.core.errors import ScreensrError, require
from screensr.core.files import read_text
from screensr.core.machine import cores
from screensr.correction.protection import letters_of

if TYPE_CHECKING:
    from screensr.correction.corrector import Corrector

MOST_WORDS = 200_000


@dataclass(frozen=True)
class TextCorrection:
    """
    Args:
        language_model: A causal model of transformers, by its hub name or its folder.
        words: Names and jargon that may be on the screen.
    """

    language_model: str = LANGUAGE_MODEL
    words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require("llm", "torch", "transformers")
        if isinstance(self.words, str):
            raise ScreensrError("words: give a list of words, not one string")
        object.__setattr__(self, "words", tuple(self.words))

    def open(self, device: Device = "auto", threads: int | None = None) -> Corrector:
        from screensr.correction.corrector import Corrector

        return Corrector(self.language_model, self.words, device, threads or cores())


def read_words(path: Path) -> tuple[str, ...]:
    """Anything but letters separates them."""
    words = sorted(set(letters_of(read_text(path))))
    if not 0 < len(words) <= MOST_WORDS:
        raise ScreensrError(f"{path}: must hold from 1 to {MOST_WORDS:,} words")
    return tuple(words)
