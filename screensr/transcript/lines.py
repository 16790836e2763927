"""The parts of a transcript. Times are seconds, and boxes are in the enlarged picture's pixels."""

from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer

from screensr.core.frame import Box, Correction

MARK = "[?]"

_Correction = Annotated[
    Correction,
    BeforeValidator(lambda value: Correction(**value) if isinstance(value, dict) else value),
    PlainSerializer(Correction._asdict),
]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Word(_Part):
    text: str
    box: Box
    sure: bool
    confidence: float = 0
    """The estimated probability that exactly this word is there."""

    @property
    def marked(self) -> str:
        """With a mark if it holds a digit and is not sure, as in `253.86[?]`."""
        return self.text + MARK * (not self.sure and any(map(str.isdigit, self.text)))

    def moved(self, x: int, y: int) -> Self:
        return self.model_copy(update={"box": self.box.moved(x, y)})


class Move(NamedTuple):
    """From `time` on, a line lies this far from where it appeared."""

    time: float
    x: int
    y: int


class Line(_Part):
    """A line of text or a table's cell, on show from `time` until `end`."""

    frame: int = 0
    time: float = 0
    end: float = 0
    box: Box
    text: str
    confidence: float
    """The mean of its words'."""
    doubt: float | None = None
    """The upscaling model's, from 0 to 1, where it was asked for."""
    corrections: tuple[_Correction, ...] = ()
    words: tuple[Word, ...]
    moves: tuple[Move, ...] = ()

    @classmethod
    def of(cls, words: list[Word]) -> Self:
        return cls(
            box=Box.enclosing(word.box for word in words),
            text=" ".join(word.text for word in words),
            confidence=round(sum(word.confidence for word in words) / len(words), 4),
            words=tuple(words),
        )

    @property
    def marked(self) -> str:
        return " ".join(word.marked for word in self.words)

    def with_words(self, words: list[Word]) -> Self:
        line = self.of(words)
        return self.model_copy(update={key: getattr(line, key) for key in line.model_fields_set})

    def moved(self, x: int, y: int) -> Self:
        if not (x or y):
            return self
        return self.model_copy(
            update={
                "box": self.box.moved(x, y),
                "words": tuple(word.moved(x, y) for word in self.words),
                "corrections": tuple(c._replace(box=c.box.moved(x, y)) for c in self.corrections),
            }
        )

    def at(self, time: float) -> Self:
        """With its boxes where they are at that time."""
        return self.moved(*next((m[1:] for m in reversed(self.moves) if m.time <= time), (0, 0)))


class Slide(_Part):
    """A slide that is first on show from `time` until `end`."""

    time: float
    end: float
    frame: int
    """The frame that shows it at its fullest."""
    frame_time: float
    title: str


def clock(seconds: float) -> str:
    """As a player shows it: `1:05`, or `1:01:05`."""
    hours, minutes, rest = int(seconds // 3600), int(seconds // 60 % 60), int(seconds % 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"
