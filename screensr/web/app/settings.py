"""What a person can choose on the page, and the command that would do the same."""

import os
import shlex
import subprocess
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator

from screensr.core.choices import Codec
from screensr.inference.catalog import SHIPPED
from screensr.jobs.options import Options

type TaskKind = Literal["restore", "read"]


class Settings(BaseModel):
    """Some fields of `Options`, under their names."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    model: str = "fast"
    scale: float | None = None
    crop: tuple[int, int, int, int] | None = None
    start: float | None = None
    end: float | None = None
    codec: Codec | None = None
    lossless: bool = False

    @field_validator("model")
    @classmethod
    def _is_shipped(cls, name: str) -> str:
        """Any other name could make the server read a file or import a module."""
        if name not in SHIPPED:
            raise ValueError(f"choose from {', '.join(SHIPPED)}")
        return name

    def options(self) -> Options:
        return Options(**dict(self))

    def for_reading(self) -> Self:
        return self.model_copy(update={"scale": None, "codec": None, "lossless": False})

    def command(self, kind: TaskKind, source: str) -> str:
        """Quoted for this system's shell: `screensr upscale talk.mp4 --model best --end 90`."""
        words = ["screensr", "upscale" if kind == "restore" else "transcribe"]
        words.append(f"./{source}" if source.startswith("-") else source)
        for name, value in self:
            if value is True:
                words.append(f"--{name}")
            elif isinstance(value, tuple):
                words += [f"--{name}", ",".join(map(str, value))]
            elif value:
                words += [f"--{name}", f"{value:.12g}" if isinstance(value, float) else value]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
