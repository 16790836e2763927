"""What `cer`, `evaluate` and `score` find."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from screensr.benchmark.figures import MethodResult
from screensr.core.errors import ScreensrError
from screensr.core.files import read_json


class Results(BaseModel):
    """Each method's figures, and what they were measured on."""

    version: Literal[1] = 1
    unit: str = "QP"
    clips: int = 0
    engine: str | None = None
    normalisation: str | None = None
    language_model: str | None = None
    regions: int = 0
    characters: int = 0
    unconfirmed: int = 0
    content: dict[str, dict[str, float]] = {}
    methods: dict[str, MethodResult]
    anchor: str | None = None
    correlations: dict[str, dict[str, float | None]] = {}

    @classmethod
    def load(cls, path: Path) -> Self:
        """From a results.json, or from what `--json` printed."""
        try:
            return cls.model_validate(read_json(path))
        except ValidationError:
            raise ScreensrError(f"{path}: holds no results of `screensr cer --json`") from None

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return self.model_dump(mode="json", exclude_unset=True)
