"""A whole evaluation: text, metrics, costs, bit rates saved, and people's votes."""

from collections.abc import Sequence
from pathlib import Path

from screensr.benchmark.alignment import check_alignment
from screensr.benchmark.cost import model_cost
from screensr.benchmark.measure import Measurements, Settings, measure
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.ranking import match_methods
from screensr.benchmark.results import Results, add_bd_rates, add_cost, add_opinions, summarise
from screensr.benchmark.study import Case
from screensr.benchmark.votes import read_votes
from screensr.core.errors import ScreensrError
from screensr.jobs.workers import Progress, Workers
from screensr.video.indexed import IndexedVideo


def evaluate_cases(
    cases: Sequence[Case],
    settings: Settings,
    votes: Sequence[Path],
    anchor: str | None,
    workers: Workers,
    progress: Progress,
) -> tuple[Results, list[Measurements]]:
    outputs, protocol = cases[0].outputs, settings.protocol
    for name in settings.metrics:
        if name not in METRICS:
            raise ScreensrError(f"metric {name}: choose from {', '.join(METRICS)}")
    opinions = match_methods(read_votes(votes), list(dict.fromkeys(o.method for o in outputs)))
    curves = [output.method for output in outputs if output.level is not None]
    if anchor is not None and anchor not in curves:
        raise ScreensrError(f"anchor {anchor}: not a method with outputs at several rates")
    for output in outputs:
        if output.path and output.level is not None and (output.level > 51) != protocol.by_rate:
            raise ScreensrError(f"{output.path}: not named for this protocol; choose --protocol")
    check_alignment(cases)
    measured = measure(cases, settings, workers, progress)
    results = summarise(cases, measured, settings)
    if anchor := anchor or next((m for m in ("bicubic", "lanczos", *curves) if m in curves), None):
        add_bd_rates(results, anchor)
    with IndexedVideo(cases[0].source) as source:
        small = protocol.degradation(protocol.levels[0]).shrink(source.frame(0))
    for method, model in {o.method: o.model for o in outputs if o.model}.items():
        cost = model_cost(model, small, protocol.scale, settings.device)
        add_cost(results, method, cost, protocol.scale, small.box.area * protocol.scale**2)
    if opinions:
        add_opinions(results, opinions)
    return results, measured
