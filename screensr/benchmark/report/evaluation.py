"""The files that `screensr evaluate` writes."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from screensr.benchmark import tables
from screensr.benchmark.legibility import WORST_KEPT
from screensr.benchmark.measure import Measurements
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.report import plots
from screensr.benchmark.report.pages import render
from screensr.benchmark.results import Results
from screensr.benchmark.study import Case
from screensr.benchmark.summary import readings_of
from screensr.core.files import write_text
from screensr.core.tables import write_table
from screensr.ocr.cer import confusions, differences
from screensr.ocr.engine import cut_out
from screensr.video.images import picture_url
from screensr.video.indexed import IndexedVideo

FILES = ("results.json", "results.csv", "report.html")
_CONFUSIONS = 10


def write_report(
    folder: Path, results: Results, cases: Sequence[Case], measured: Sequence[Measurements]
) -> None:
    as_json, as_csv, page = (folder / name for name in FILES)
    write_text(as_json, json.dumps(results.to_dict(), indent=1) + "\n")
    records = results.records()
    write_table(as_csv, [list(records[0]), *(list(record.values()) for record in records)])
    truths = [region.text for case in cases for region in case.regions]
    read = results.methods if truths else ()
    metrics = {key: METRICS[key] for method in results.methods.values() for key in method.metrics}
    html = render(
        "report.html",
        results=results,
        tables=tables,
        plots=plots,
        metrics=metrics,
        metric_meanings={metric.label: metric.meaning for metric in metrics.values()},
        confusions={name: _commonest(name, truths, measured) for name in read},
        worst={name: _worst(name, cases, measured) for name in read},
    )
    write_text(page, html)


def _commonest(
    method: str, truths: Sequence[str], measured: Sequence[Measurements]
) -> list[tuple[tuple[str, str], int]]:
    """Substitutions only: a line that is lost altogether would drown them in deletions."""
    counts = Counter(
        pair
        for readings in readings_of(method, measured).values()
        for truth, reading in zip(truths, readings, strict=True)
        for pair in confusions(truth, reading.text)
        if all(pair)
    )
    return counts.most_common(_CONFUSIONS)


def _worst(
    method: str, cases: Sequence[Case], measured: Sequence[Measurements]
) -> list[dict[str, Any]]:
    """Each text once, where it was read worst."""
    candidates = [
        (misreading, truth, case, output.level, text.readings[misreading.number].text)
        for case, measurements in zip(cases, measured, strict=True)
        for output, text in measurements.text.items()
        if output.method == method
        for truth, misreading in text.worst.items()
    ]
    rows: dict[str, dict[str, Any]] = {}
    for misreading, truth, case, level, read in sorted(candidates, key=lambda c: -c[0].edits):
        if len(rows) < WORST_KEPT and truth not in rows:
            region = case.regions[misreading.number]
            with IndexedVideo(case.source) as source:
                original = cut_out(source.frame(region.frame).y, region.rectangle)
            rows[truth] = {
                "clip": case.name,
                "frame": region.frame,
                "level": level,
                "edits": misreading.edits,
                "original": picture_url(original),
                "picture": picture_url(misreading.pixels),
                "differences": differences(truth, read),
            }
    return list(rows.values())
