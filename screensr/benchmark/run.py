"""The two measurements: `cer`, of text alone, and `evaluate`, of everything."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from screensr.benchmark.alignment import check_lengths
from screensr.benchmark.challenge import icip_score
from screensr.benchmark.cost import model_cost
from screensr.benchmark.degradation import Degradation, h265
from screensr.benchmark.measure import Settings, measure
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.protocols import choose_protocol
from screensr.benchmark.ranking import add_correlations, add_ranks, check_rankable, match_methods
from screensr.benchmark.results import Results
from screensr.benchmark.study import Case, Models, add_methods, annotated_cases, find_cases
from screensr.benchmark.summary import add_bd_rates, levels_of, summarise
from screensr.benchmark.votes import read_votes
from screensr.core.choices import Device
from screensr.core.errors import ScreensrError, require_torch
from screensr.core.files import check_target
from screensr.correction.settings import TextCorrection
from screensr.jobs.workers import Progress, Workers
from screensr.video.indexed import first_frame

type PathLike = str | os.PathLike[str]

_2K_PIXELS = 1920 * 1080


def cer(
    annotations: PathLike,
    *,
    folders: Iterable[PathLike] | None = None,
    models: Models | None = None,
    protocol: str | None = None,
    qps: Iterable[int] | None = None,
    routes: Iterable[str] | None = None,
    engine: str = "rapidocr",
    language: str | None = None,
    correct_text: bool | TextCorrection | None = False,
    device: Device = "auto",
    processes: int | None = 1,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Measure each method's character error rate: edits over true characters, from 0 upwards.

    Args:
        annotations: The annotation file, which names the sharp source clips and their text.
        folders: Each holds one method's finished outputs, and gives the method its name.
        models: Each is run on the degraded sources: a name, a file, "package.module:name", or a
            class, function or `torch.nn.Module` of your own. A dict also names them. With no
            folders and no models, Lanczos and the shipped models are measured.
        protocol: How the sources are degraded: "icme-3" by default, "everyday", "icme-1",
            "icme-2", "icip-x2" or "icip-x4".
        qps: In place of the protocol's.
        routes: Only these of the everyday protocol's.
        engine: "rapidocr", "tesseract" or "easyocr".
        language: In the engine's own codes.
        correct_text: Score the readings after correction by a language model.
        device: "auto", "cpu" or "cuda".
        processes: Spread the clips over this many; None chooses by the cores. More than one needs
            an `if __name__ == "__main__"` guard, and models that can be pickled.
        ray: Spread the clips over the Ray cluster at this address.
        progress: Called with the number of clips done and their total.

    Example:
        results = screensr.cer("ann.json", folders=["ours/"], models=["lanczos", MyModel])
        results.methods["ours"].cer
    """
    qps, routes = _listed(qps), _listed(routes)
    track = choose_protocol(protocol, qps, routes)
    correction = TextCorrection() if correct_text is True else correct_text or None
    settings = Settings(track, engine, language, device, correction=correction)
    cases = annotated_cases(Path(annotations))
    add_methods(cases, _paths(folders), _models(models), track, qps or routes)
    measured = measure(cases, settings, _workers(processes, ray), progress)
    return summarise(cases, measured, settings).announce()


def evaluate(
    annotations: PathLike | None = None,
    *,
    references: Iterable[PathLike] | None = None,
    folders: Iterable[PathLike] | None = None,
    models: Models | None = None,
    protocol: str | None = None,
    qps: Iterable[int] | None = None,
    routes: Iterable[str] | None = None,
    metrics: Iterable[str] | None = None,
    lpips: bool = False,
    every: int | None = None,
    votes: Iterable[PathLike] | None = None,
    anchor: str | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    engine: str = "rapidocr",
    language: str | None = None,
    device: Device = "auto",
    processes: int | None = 1,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Measure each method's CER, picture metrics, bit rate and cost, and rank it by votes.

    Args:
        references: Source clips or folders without text, in place of `annotations`.
        metrics: In place of the protocol's, such as ["psnr"].
        lpips: Add LPIPS, which downloads VGG-16 on first use.
        every: Score every n-th frame.
        votes: Tables of people's votes.
        anchor: The method that BD-BR compares with.
        output: A folder for results.json, results.csv and report.html. By default none is written.
        overwrite: Replace those files.

    The other arguments are those of `cer`.

    Example:
        results = screensr.evaluate("ann.json", models=["lanczos", "fast"])
        results.methods["fast"].metrics["psnr"].mean  # In dB.
    """
    from screensr.benchmark.report.evaluation import FILES, write_report

    qps, routes, tables = _listed(qps), _listed(routes), _paths(votes)
    for name in FILES if output is not None else ():
        check_target(Path(output or "", name), overwrite, [*tables, *_paths(annotations)])
    if every is not None and every < 1:
        raise ScreensrError("`every`: must be 1 or more")
    track = choose_protocol(protocol, qps, routes)
    chosen = _choose_metrics([*(_listed(metrics) or track.metrics), *["lpips"] * lpips])
    settings = Settings(track, engine, language, device, chosen, every)
    cases = find_cases(Path(annotations) if annotations else None, _paths(references))
    add_methods(cases, _paths(folders), _models(models), track, qps or routes)
    levels, poll = levels_of(cases[0]), read_votes(tables)
    if opinions := match_methods(poll.opinions, list(levels)):
        check_rankable(tables[0], levels)
    curves = [name for name in levels if levels[name] and track.unit != "route"]
    if anchor is not None and anchor not in curves:
        raise ScreensrError(f"anchor {anchor}: not a method with outputs at several rates")
    check_lengths(cases)

    measured = measure(cases, settings, _workers(processes, ray), progress)
    results = summarise(cases, measured, settings)
    if anchor := anchor or next((m for m in ("bicubic", "lanczos", *curves) if m in curves), None):
        add_bd_rates(results, anchor)
    _add_costs(results, cases[0], settings)
    if opinions:
        results.add_notes(*poll.notes)
        add_ranks(results, opinions)
        add_correlations(results)
    if output is not None:
        write_report(Path(output), results, cases, measured)
    return results.announce()


def _listed(values: Any) -> list[Any]:
    """One value stands for a list of it."""
    if values is None:
        return []
    is_one = isinstance(values, str) or callable(values) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


def _paths(values: Iterable[PathLike] | PathLike | None) -> list[Path]:
    return list(map(Path, _listed(values)))


def _models(models: Models | None) -> Models:
    return models if isinstance(models, Mapping) else _listed(models)


def _workers(processes: int | None, ray: str | None) -> Workers:
    return Workers.automatic(ray) if processes is None else Workers(processes, ray)


def _choose_metrics(names: Sequence[str]) -> list[str]:
    chosen = list(dict.fromkeys(map(str.lower, names)))
    for name in chosen:
        if name not in METRICS:
            raise ScreensrError(f"metric {name}: choose from {', '.join(METRICS)}")
    if "lpips" in chosen:
        require_torch()
    return chosen


def _add_costs(results: Results, case: Case, settings: Settings) -> None:
    scale = settings.protocol.scale
    for name, model in {o.method: o.model for o in case.outputs if o.model}.items():
        small = Degradation(h265(0), scale).shrink(first_frame(case.source))
        method = results.methods[name]
        method.cost = model_cost(model, small, scale, settings.device)
        if (quality := method.metrics.get("ws-psnr")) and scale in (2, 4):
            runtime = method.cost.latency * _2K_PIXELS / (small.box.area * scale**2)
            method.q = icip_score(quality.mean, runtime, scale)
