"""A job as it is stored in job.json."""

import secrets
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from screensr.web.app.settings import Settings, TaskKind


class Task(BaseModel):
    """One piece of a job's work: restoring its file, or reading its text."""

    settings: Settings
    state: Literal["queued", "running", "done", "cancelled", "failed"] = "queued"
    queued_at: float = Field(default_factory=time.time)
    progress: float = 0
    """From 0 to 1."""
    seconds_left: float | None = None
    message: str = ""
    """Why it failed, or else a warning."""
    result: str = ""
    """The name of the file that it wrote."""

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running")


class JobRecord(BaseModel):
    """A file that the user gave the app, and the work on it."""

    version: Literal[1] = 1
    id: str = Field(default_factory=lambda: secrets.token_hex(6), pattern="^[0-9a-f]+$")
    added_at: float = Field(default_factory=time.time)
    source: Path
    """The original, or for a dropped file its copy, relative to the app's folder."""
    fault: str = ""
    """Why the file cannot be used."""
    settings: Settings = Settings()
    """As the page last had them."""
    tasks: dict[TaskKind, Task] = {}

    @property
    def is_copy(self) -> bool:
        return not self.source.is_absolute()
