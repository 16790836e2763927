"""The two measurements: `cer`, of text alone, and `evaluate`, of everything."""

from collections.abc import Sequence
from pathlib import Path

from screensr.benchmark.alignment import check_alignment
from screensr.benchmark.challenge import icip_score
from screensr.benchmark.cost import model_cost
from screensr.benchmark.measure import Settings, measure
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.protocols import PROTOCOLS
from screensr.benchmark.ranking import add_correlations, add_ranks, match_methods
from screensr.benchmark.results import Results
from screensr.benchmark.study import Case, add_methods, annotated_cases, find_cases
from screensr.benchmark.summary import add_bd_rates, summarise
from screensr.benchmark.votes import read_votes
from screensr.core.choices import Device, ProtocolName
from screensr.core.errors import ScreensrError, require_torch
from screensr.core.files import check_target
from screensr.correction.settings import TextCorrection
from screensr.jobs.workers import Progress, Workers
from screensr.video.indexed import first_frame

_2K_PIXELS = 1920 * 1080


def cer(
    annotations: Path,
    *,
    folders: Sequence[Path],
    models: Sequence[str],
    qps: Sequence[int],
    engine: str,
    language: str | None,
    correct_text: TextCorrection | None,
    device: Device,
    workers: Workers,
    progress: Progress,
) -> Results:
    track = PROTOCOLS["icme-3"].with_qps(qps)
    settings = Settings(track, engine, language, device, correction=correct_text)
    cases = annotated_cases(annotations)
    add_methods(cases, folders, models, track, qps)
    return summarise(cases, measure(cases, settings, workers, progress), settings)


def evaluate(
    annotations: Path | None,
    *,
    references: Sequence[Path],
    folders: Sequence[Path],
    models: Sequence[str],
    protocol: ProtocolName,
    qps: Sequence[int],
    metrics: Sequence[str],
    lpips: bool,
    every: int | None,
    votes: Sequence[Path],
    anchor: str | None,
    engine: str,
    language: str | None,
    device: Device,
    output: Path,
    overwrite: bool,
    workers: Workers,
    progress: Progress,
) -> Results:
    from screensr.benchmark.report.evaluation import FILES, write_report

    for name in FILES:
        check_target(output / name, overwrite, [*votes, *filter(None, [annotations])])
    track = PROTOCOLS[protocol].with_qps(qps)
    chosen = _choose_metrics([*(metrics or track.metrics), *["lpips"] * lpips])
    settings = Settings(track, engine, language, device, chosen, every)
    cases = find_cases(annotations, references)
    add_methods(cases, folders, models, track, qps)
    outputs = cases[0].outputs
    opinions = match_methods(read_votes(votes), list(dict.fromkeys(o.method for o in outputs)))
    curves = [o.method for o in outputs if o.level is not None]
    if anchor is not None and anchor not in curves:
        raise ScreensrError(f"anchor {anchor}: not a method with outputs at several rates")
    for o in outputs:
        if o.path and o.level is not None and (o.level > 51) != track.by_rate:
            raise ScreensrError(f"{o.path}: not named for this protocol; choose --protocol")
    check_alignment(cases)
    measured = measure(cases, settings, workers, progress)
    results = summarise(cases, measured, settings)
    if anchor := anchor or next((m for m in ("bicubic", "lanczos", *curves) if m in curves), None):
        add_bd_rates(results, anchor)
    _add_costs(results, cases[0], settings)
    if opinions:
        add_ranks(results, opinions)
        add_correlations(results)
    write_report(output, results, cases, measured)
    return results


def _choose_metrics(names: Sequence[str]) -> list[str]:
    chosen = list(dict.fromkeys(map(str.lower, names)))
    for name in chosen:
        if name not in METRICS:
            raise ScreensrError(f"metric {name}: choose from {', '.join(METRICS)}")
    if "lpips" in chosen:
        require_torch()
    return chosen


def _add_costs(results: Results, case: Case, settings: Settings) -> None:
    track = settings.protocol
    for name, model in {o.method: o.model for o in case.outputs if o.model}.items():
        small = track.degradation(track.levels[0]).shrink(first_frame(case.source))
        method = results.methods[name]
        method.cost = model_cost(model, small, track.scale, settings.device)
        if (quality := method.metrics.get("ws-psnr")) and track.scale in (2, 4):
            runtime = method.cost.latency * _2K_PIXELS / (small.box.area * track.scale**2)
            method.q = icip_score(quality.mean, runtime, track.scale)
