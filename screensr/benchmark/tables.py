"""Results as rows of text, the heading first, for the terminal and the report alike."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from screensr.benchmark.figures import MethodResult
from screensr.benchmark.levels import in_order, shared_levels
from screensr.benchmark.metrics import METRICS

if TYPE_CHECKING:
    from screensr.benchmark.results import Results

type Table = list[list[str]]

_MISSING = "–"


def label(measure: str) -> str:
    return METRICS[measure].label if measure in METRICS else measure.upper()


def level_label(results: Results, level: object) -> str:
    return str(level) if results.unit == "route" else f"{results.unit} {level}"


def _number(value: float | None, decimals: int = 3) -> str:
    return _MISSING if value is None else f"{value:.{decimals}f}"


def _table(
    methods: Mapping[str, MethodResult], cells: Callable[[MethodResult], dict[str, str]]
) -> Table:
    """A figure that a method lacks is a dash, and a column of nothing else is left out."""
    rows = {name: row for name, method in methods.items() if (row := cells(method))}
    titles = dict.fromkeys(title for row in rows.values() for title in row)
    kept = [t for t in titles if any(row.get(t, _MISSING) != _MISSING for row in rows.values())]
    body = [[name, *(row.get(title, _MISSING) for title in kept)] for name, row in rows.items()]
    return [["Method", *kept], *body] if kept else []


def cer_table(results: Results) -> Table:
    levels = in_order(level for method in results.methods.values() for level in method.per_qp)
    return _table(
        results.methods,
        lambda method: {
            **{level_label(results, level): _number(method.per_qp.get(level)) for level in levels},
            "Overall": _number(method.cer),
            "95% interval": "–".join(map(_number, method.ci95 or [None])),
            "Digits": _number(method.digits.cer),
            "Misleading numbers": _number(method.misleading_numbers),
            "Errors in doubt": _number(method.errors_in_doubt),
        },
    )


def level_table(results: Results, metric: str) -> Table:
    """One metric at each level."""

    def cells(method: MethodResult) -> dict[str, str]:
        values = method.metrics[metric].per_qp if metric in method.metrics else {}
        decimals = METRICS[metric].decimals
        return {level_label(results, k): _number(v, decimals) for k, v in values.items()}

    return _table(results.methods, cells)


def main_table(results: Results) -> Table:
    """What the command that made these results prints."""
    is_text_only = results.regions and not results.content
    return cer_table(results) if is_text_only else leaderboard_table(results)


def leaderboard_table(results: Results) -> Table:
    """By rank where people voted, then by CER, then by the first metric. Methods with no level
    in common are left in their order, and each shows its levels."""
    methods = results.methods
    comparable = shared_levels({name: method.levels for name, method in methods.items()}) != []
    metrics = {key: METRICS[key] for method in methods.values() for key in method.metrics}

    def order(name: str) -> list[float]:
        method = methods[name]
        means = [
            -a.mean if metrics[k].higher_is_better else a.mean for k, a in method.metrics.items()
        ]
        return [method.rank or len(methods) + 1, method.cer or 0, *means]

    def cells(method: MethodResult) -> dict[str, str]:
        means = {key: average.mean for key, average in method.metrics.items()}
        cmos = f"{_number(method.cmos)} ({_number(method.cmos_ci95)})"
        return {
            "Levels": _MISSING if comparable else ", ".join(method.levels) or _MISSING,
            "Rank": _number(method.rank, 0),
            "Score": _number(method.score, 4),
            "CMOS (95% CI)": cmos if method.votes else _MISSING,
            "CMOS rank": _MISSING if method.score is None else str(method.cmos_rank),
            "Votes": _number(method.votes, 0),
            **{m.label: _number(means.get(key), m.decimals) for key, m in metrics.items()},
            "CER": _number(method.cer),
            "Q": _number(method.q, 2),
        }

    names = sorted(methods, key=order) if comparable else methods
    return _table({name: methods[name] for name in names}, cells)


def cost_table(results: Results) -> Table:
    def cells(method: MethodResult) -> dict[str, str]:
        if not (cost := method.cost):
            return {}
        return {
            "Input": cost.input,
            "Parameters": _MISSING if cost.parameters is None else f"{cost.parameters:,}",
            "GFLOPs": _number(cost.gflops, 1),
            "Latency (ms)": _number(1000 * cost.latency, 1),
        }

    return _table(results.methods, cells)


def bd_rate_table(results: Results) -> Table:
    return _table(
        results.methods, lambda m: {f"{label(k)} (%)": _number(v, 1) for k, v in m.bd_br.items()}
    )


def correlation_table(results: Results) -> Table:
    rows = [[label(k), *map(_number, v.values())] for k, v in results.correlations.items()]
    return [["Metric", "Pearson", "Spearman", "Tau-b", "Tau-b95"], *rows] if rows else []


def records(results: Results) -> list[dict[str, Any]]:
    """For each method, a record for each level and one for their mean. All have the same keys."""
    keys = dict.fromkeys(key for method in results.methods.values() for key in method.measures)
    totals = ["cmos", "score", "q", "parameters", "gflops", "latency"]
    unit = results.unit.lower()
    blank = dict.fromkeys(["method", unit, "kbps", *keys, "digit_cer", *totals])
    rows: list[dict[str, Any]] = []
    for name, method in results.methods.items():
        for level in method.levels:
            rows.append(
                blank
                | {"method": name, unit: int(level) if level.isdecimal() else level}
                | {key: measure.per_qp.get(level) for key, measure in method.measures.items()}
                | {"kbps": method.kbps.get(level), "digit_cer": method.digits.per_qp.get(level)}
            )
        figures = dict(method) | dict(method.cost or {})
        rows.append(
            blank
            | {"method": name, unit: "overall", "digit_cer": method.digits.cer}
            | {key: measure.mean for key, measure in method.measures.items()}
            | {key: figures.get(key) for key in totals}
        )
    return rows
