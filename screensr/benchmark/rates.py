"""Character error rates, with their uncertainty."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from screensr.benchmark.figures import ErrorRate, Interval
from screensr.benchmark.levels import Level
from screensr.ocr.cer import ErrorCount
from screensr.ocr.engine import Reading

_RESAMPLES = 1000


def error_rates(
    truths: Sequence[str],
    readings: Mapping[Level | None, Sequence[Reading]],
    count: Callable[[str, str], ErrorCount],
    shared: Collection[str] | None = None,
) -> ErrorRate:
    """Pooled over characters for each level, and the mean of the levels, with 95% intervals.
    With `shared`, the mean is of those levels only.

    The bootstrap draws regions, the same ones for every level and every method.
    """
    counts = np.array(
        [[count(t, r.text) for t, r in zip(truths, row, strict=True)] for row in readings.values()]
    )
    edits, characters = counts[..., 0].astype(float), counts[0, :, 1].astype(float)
    if not characters.any():
        return ErrorRate(cer=None, ci95=None, per_qp={}, per_qp_ci95={})
    random = np.random.default_rng(0)
    resampled: list[float] = []
    while len(resampled) < _RESAMPLES:
        weights = np.bincount(random.integers(len(truths), size=len(truths)), minlength=len(truths))
        if total := characters @ weights:
            resampled.append(edits @ weights / total)
    rates, samples = edits.sum(1) / characters.sum(), np.array(resampled)

    def interval(values: np.ndarray) -> Interval:
        low, high = np.quantile(values, [0.025, 0.975])
        return low, high

    levels = [(n, str(level)) for n, level in enumerate(readings) if level is not None]
    counted = [n for n, level in levels if level in (shared or ())] or slice(None)
    return ErrorRate(
        cer=rates[counted].mean(),
        ci95=interval(samples[:, counted].mean(1)),
        per_qp={level: rates[n] for n, level in levels},
        per_qp_ci95={level: interval(samples[:, n]) for n, level in levels},
    )
