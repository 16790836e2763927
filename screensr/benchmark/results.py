"""What `cer`, `evaluate` and `score` find."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from screensr.benchmark import tables
from screensr.benchmark.figures import MethodResult
from screensr.core.errors import ScreensrError
from screensr.core.files import read_json
from screensr.core.tables import format_table

log = logging.getLogger(__name__)


class Results(BaseModel):
    """Each method's figures, and what they were measured on. Field names are the JSON's keys.

    It prints, and shows in a notebook, as a table, and `pandas.DataFrame(results)` takes it.

    Example:
        results = Results.load("evaluation/results.json")
        results.methods["fast"].per_qp["22"]
    """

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
    notes: list[str] = []
    """What limits the comparison, such as methods with different QPs."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a results.json, or from what `--json` printed."""
        try:
            return cls.model_validate(read_json(Path(path)))
        except ValidationError:
            raise ScreensrError(f"{path}: holds no results of `screensr cer --json`") from None

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return self.model_dump(mode="json", exclude_unset=True)

    def records(self) -> list[dict[str, Any]]:
        """The rows of results.csv: one for each method and level, and an "overall" one."""
        return tables.records(self)

    def add_notes(self, *notes: str) -> None:
        if notes:
            self.notes = [*self.notes, *notes]

    def announce(self) -> Self:
        """Log the notes as warnings."""
        for note in self.notes:
            log.warning(note)
        return self

    def __iter__(self) -> Iterator[dict[str, Any]]:  # type: ignore[override]
        return iter(self.records())

    def __str__(self) -> str:
        return format_table(tables.main_table(self))

    def _repr_html_(self) -> str:
        from screensr.benchmark.report.pages import render

        return render("notebook.html", rows=tables.main_table(self), notes=self.notes)
