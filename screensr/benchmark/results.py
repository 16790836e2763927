"""From measurements to the figures that are printed and stored."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypeVar

from screensr.benchmark.bdrate import bd_rate
from screensr.benchmark.challenge import icip_score
from screensr.benchmark.legibility import Readings
from screensr.benchmark.measure import Measurements, Settings
from screensr.benchmark.ranking import Estimate, correlations, leaderboard
from screensr.benchmark.rates import error_rates
from screensr.benchmark.study import Case
from screensr.benchmark.trust import errors_in_most_doubted, misleading_numbers
from screensr.benchmark.votes import Opinion
from screensr.core.errors import ScreensrError
from screensr.core.files import read_json
from screensr.ocr.cer import NORMALISATION, count_digit_errors, count_errors, normalise
from screensr.ocr.engine import Reading

VERSION = 1
_2K_PIXELS = 1920 * 1080

Item = TypeVar("Item")

Results = dict[str, Any]
"""As docs/evaluation.md describes the JSON."""


def summarise(
    cases: Sequence[Case], measured: Sequence[Measurements], settings: Settings
) -> Results:
    methods: dict[str, dict[str, Any]] = {output.method: {} for output in cases[0].outputs}
    results: Results = {"version": VERSION, "unit": settings.protocol.unit, "clips": len(cases)}
    if regions := [region for case in cases for region in case.regions]:
        truths = [region.text for region in regions]
        results |= {
            "engine": settings.engine,
            "normalisation": NORMALISATION,
            "language_model": settings.correction and settings.correction.language_model,
            "regions": len(regions),
            "characters": sum(len(normalise(text)) for text in truths),
            "unconfirmed": sum(region.origin == "ocr" for region in regions),
        }
        for name, figures in methods.items():
            readings = readings_of(name, measured)
            figures |= error_rates(truths, readings, count_errors)
            figures["digits"] = error_rates(truths, readings, count_digit_errors)
            figures["misleading_numbers"] = misleading_numbers(truths, readings)
            if doubts := _gather(name, measured, lambda text: text.doubts):
                figures["errors_in_doubt"] = errors_in_most_doubted(truths, readings, doubts)
    if settings.metrics:
        results["content"] = {
            c.source.name: m.content for c, m in zip(cases, measured, strict=True)
        }
        for name, figures in methods.items():
            rates = _over_clips(name, [m.kbps for m in measured])
            figures["kbps"] = rates["per_qp"] if rates else {}
            for metric in settings.metrics:
                scores = [{o: row[metric] for o, row in m.metrics.items()} for m in measured]
                if averaged := _over_clips(name, scores):
                    figures.setdefault("metrics", {})[metric] = averaged
    return results | {"methods": methods}


def readings_of(method: str, measured: Sequence[Measurements]) -> dict[int | None, list[Reading]]:
    return _gather(method, measured, lambda text: text.readings)


def _gather(
    method: str, measured: Sequence[Measurements], part: Callable[[Readings], list[Item]]
) -> dict[int | None, list[Item]]:
    """For each level, in the order of all the cases' regions."""
    items: dict[int | None, list[Item]] = {}
    for measurements in measured:
        for output, text in measurements.text.items():
            if output.method == method and part(text):
                items.setdefault(output.level, []).extend(part(text))
    return items


def _over_clips(method: str, clips: Sequence[Mapping[Any, float]]) -> dict[str, Any] | None:
    """The mean for each level and overall, whose interval comes from the spread of the clips."""
    rows = [{o.level: value for o, value in clip.items() if o.method == method} for clip in clips]
    if not rows[0]:
        return None
    means = [fmean(row.values()) for row in rows]
    spread = 1.96 * stdev(means) / math.sqrt(len(means)) if len(means) > 1 else None
    return {
        "mean": fmean(means),
        "ci95": None if spread is None else [fmean(means) - spread, fmean(means) + spread],
        "per_qp": {str(k): fmean(row[k] for row in rows) for k in rows[0] if k is not None},
    }


def measures_of(figures: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """A method's metrics and its CER, each with its `mean`, `ci95` and `per_qp`."""
    measures = dict(figures.get("metrics", {}))
    if "cer" in figures:
        measures["cer"] = {
            "mean": figures["cer"],
            "ci95": figures["ci95"],
            "per_qp": figures["per_qp"],
        }
    return measures


def add_bd_rates(results: Results, anchor: str) -> None:
    def curves(figures: Mapping[str, Any]) -> dict[str, list[tuple[float, float]]]:
        return {
            name: [(figures["kbps"][level], value) for level, value in measure["per_qp"].items()]
            for name, measure in measures_of(figures).items()
        }

    results["anchor"], base = anchor, curves(results["methods"][anchor])
    for name, figures in results["methods"].items():
        if figures["kbps"] and name != anchor:
            figures["bd_br"] = {
                key: bd_rate(base[key], curve) for key, curve in curves(figures).items()
            }


def add_cost(results: Results, method: str, cost: dict[str, Any], scale: int, pixels: int) -> None:
    """`pixels` is the area of the output frame that was timed."""
    figures = results["methods"][method]
    figures["cost"] = cost
    if (quality := figures["metrics"].get("ws-psnr")) and scale in (2, 4):
        figures["q"] = icip_score(quality["mean"], cost["latency"] * _2K_PIXELS / pixels, scale)


def add_opinions(results: Results, opinions: Mapping[str, Opinion]) -> None:
    methods = results["methods"]
    rates = {name: methods[name]["cer"] for name in opinions} if "engine" in results else None
    for name, row in leaderboard(opinions, rates).items():
        methods[name] |= row
    columns: dict[str, list[tuple[Estimate, Estimate]]] = {}
    for name, opinion in opinions.items():
        for key, measure in measures_of(methods[name]).items():
            low, high = measure["ci95"] or (0, 0)
            pair = (
                Estimate(opinion.cmos, opinion.ci95 or 0),
                Estimate(measure["mean"], (high - low) / 2),
            )
            columns.setdefault(key, []).append(pair)
    results["correlations"] = {
        key: correlations(*zip(*pairs, strict=True))
        for key, pairs in columns.items()
        if len(pairs) > 2
    }


def read_error_rates(path: Path) -> dict[str, tuple[float, frozenset[str]]]:
    """Each method's overall CER and its QPs, from what `cer --json` or `evaluate` wrote."""
    try:
        return {
            name: (float(figures["cer"]), frozenset(figures.get("per_qp", ())))
            for name, figures in read_json(path)["methods"].items()
        }
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise ScreensrError(f"{path}: holds no results of `screensr cer --json`") from None
