"""From each clip's measurements to each method's figures."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean, stdev

from screensr.benchmark.bdrate import bd_rate
from screensr.benchmark.figures import Average, MethodResult
from screensr.benchmark.legibility import Readings
from screensr.benchmark.levels import Level, describe_levels, shared_levels
from screensr.benchmark.measure import Measurements, Settings
from screensr.benchmark.rates import error_rates
from screensr.benchmark.results import Results
from screensr.benchmark.study import SOURCE, Case, Output
from screensr.benchmark.trust import errors_in_most_doubted, misleading_numbers
from screensr.ocr.cer import NORMALISATION, count_digit_errors, count_errors, normalise
from screensr.ocr.engine import Reading


def levels_of(case: Case) -> dict[str, list[str]]:
    """Each method's."""
    levels: dict[str, list[str]] = {output.method: [] for output in case.outputs}
    for output in case.outputs:
        if output.level is not None:
            levels[output.method].append(str(output.level))
    return levels


def summarise(
    cases: Sequence[Case], measured: Sequence[Measurements], settings: Settings
) -> Results:
    """Overall figures cover only the levels that all methods have, so that they compare."""
    shared = shared_levels(levels := levels_of(cases[0]))
    regions = [region for case in cases for region in case.regions]
    truths = [region.text for region in regions]
    methods = {
        name: _text_figures(name, truths, measured, shared) if truths else MethodResult()
        for name in levels
    }
    results = Results(version=1, unit=settings.protocol.unit, clips=len(cases), methods=methods)
    results.add_notes(*_notes(levels, shared))
    if regions:
        results.engine, results.normalisation = settings.engine, NORMALISATION
        results.language_model = settings.correction.language_model if settings.correction else None
        results.regions, results.characters = len(regions), sum(len(normalise(t)) for t in truths)
        results.unconfirmed = sum(region.origin == "ocr" for region in regions)
    if settings.metrics:
        results.content = {c.name: m.content for c, m in zip(cases, measured, strict=True)}
        for name, method in methods.items():
            rates = _over_clips(name, [m.kbps for m in measured], shared)
            method.kbps = rates.per_qp if rates else {}
            for metric in settings.metrics:
                scores = [{o: row[metric] for o, row in m.metrics.items()} for m in measured]
                if average := _over_clips(name, scores, shared):
                    method.metrics = method.metrics | {metric: average}
    return results


def _notes(levels: Mapping[str, list[str]], shared: list[str] | None) -> Iterator[str]:
    if shared is not None:
        consequence = f"are over {', '.join(shared)} only" if shared else "do not compare"
        yield (
            f"The methods have different QPs or levels ({describe_levels(levels)}), "
            f"so overall figures {consequence}."
        )
    if any(levels.values()) and (unknown := [n for n in levels if n != SOURCE and not levels[n]]):
        yield f"{', '.join(unknown)}: no QP in the files' names, so the figures may not compare."


def _text_figures(
    name: str, truths: list[str], measured: Sequence[Measurements], shared: list[str] | None
) -> MethodResult:
    readings = readings_of(name, measured)
    counted = _at(shared, readings)
    method = MethodResult(
        **dict(error_rates(truths, readings, count_errors, shared)),
        digits=error_rates(truths, readings, count_digit_errors, shared),
        misleading_numbers=misleading_numbers(truths, counted),
    )
    if doubts := _gather(name, measured, lambda text: text.doubts):
        method.errors_in_doubt = errors_in_most_doubted(truths, counted, doubts)
    return method


def _at[Value](
    shared: list[str] | None, values: dict[Level | None, Value]
) -> dict[Level | None, Value]:
    return {level: v for level, v in values.items() if str(level) in (shared or ())} or values


def readings_of(method: str, measured: Sequence[Measurements]) -> dict[Level | None, list[Reading]]:
    return _gather(method, measured, lambda text: text.readings)


def _gather[Item](
    method: str, measured: Sequence[Measurements], part: Callable[[Readings], list[Item]]
) -> dict[Level | None, list[Item]]:
    """For each level, in the order of all the cases' regions."""
    items: dict[Level | None, list[Item]] = {}
    for measurements in measured:
        for output, text in measurements.text.items():
            if output.method == method and part(text):
                items.setdefault(output.level, []).extend(part(text))
    return items


def _over_clips(
    method: str, clips: Sequence[Mapping[Output, float]], shared: list[str] | None
) -> Average | None:
    """The mean for each level and overall, whose interval comes from the spread of the clips."""
    rows = [{o.level: value for o, value in clip.items() if o.method == method} for clip in clips]
    if not rows[0]:
        return None
    means = [fmean(_at(shared, row).values()) for row in rows]
    spread = 1.96 * stdev(means) / math.sqrt(len(means)) if len(means) > 1 else None
    return Average(
        mean=fmean(means),
        ci95=None if spread is None else (fmean(means) - spread, fmean(means) + spread),
        per_qp={str(k): fmean(row[k] for row in rows) for k in rows[0] if k is not None},
    )


def add_bd_rates(results: Results, anchor: str) -> None:
    results.anchor, base = anchor, results.methods[anchor]
    for name, method in results.methods.items():
        if method.kbps and name != anchor:
            method.bd_br = {k: bd_rate(base.curve(k), method.curve(k)) for k in method.measures}
