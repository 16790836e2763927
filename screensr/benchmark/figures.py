"""The figures of one method. Field names are the keys of the JSON."""

from pydantic import BaseModel, ConfigDict

from screensr.benchmark.levels import in_order

type Interval = tuple[float, float]
"""The bounds of a 95% confidence interval."""


class Figures(BaseModel):
    """A field that was not measured is unset, and is left out of the JSON."""

    model_config = ConfigDict(allow_inf_nan=False)


class Average(Figures):
    """A metric's mean at each level, and the mean of those."""

    mean: float
    ci95: Interval | None = None
    per_qp: dict[str, float] = {}


class ErrorRate(Figures):
    """Edits over true characters at each level, and `cer`, the mean of those."""

    cer: float | None = None
    ci95: Interval | None = None
    per_qp: dict[str, float] = {}
    per_qp_ci95: dict[str, Interval] = {}


class Cost(Figures):
    """Of one wholly new frame of size `input`. `latency` is in seconds."""

    input: str
    latency: float
    parameters: int | None
    gflops: float | None


class MethodResult(ErrorRate):
    """Everything measured of one method; docs/evaluation.md explains each figure."""

    digits: ErrorRate = ErrorRate()
    misleading_numbers: float | None = None
    errors_in_doubt: float | None = None
    kbps: dict[str, float] = {}
    metrics: dict[str, Average] = {}
    bd_br: dict[str, float | None] = {}
    cost: Cost | None = None
    q: float | None = None
    rank: int | None = None
    cmos_rank: int | None = None
    cmos: float | None = None
    cmos_ci95: float | None = None
    votes: int | None = None
    score: float | None = None

    @property
    def measures(self) -> dict[str, Average]:
        """The metrics, and the CER in the same form under "cer"."""
        if self.cer is None:
            return self.metrics
        return self.metrics | {"cer": Average(mean=self.cer, ci95=self.ci95, per_qp=self.per_qp)}

    @property
    def levels(self) -> list[str]:
        return in_order(level for measure in self.measures.values() for level in measure.per_qp)

    def curve(self, measure: str) -> list[tuple[float, float]]:
        """The bit rate in kbit/s and the measure's value, at each level."""
        return [(self.kbps[level], value) for level, value in self.measures[measure].per_qp.items()]
