"""Results as rows of text, the heading first, for the terminal and the report alike."""

from collections.abc import Callable, Mapping

from screensr.benchmark.figures import MethodResult
from screensr.benchmark.metrics import METRICS
from screensr.benchmark.results import Results

type Table = list[list[str]]

_MISSING = "–"


def label(measure: str) -> str:
    return METRICS[measure].label if measure in METRICS else measure.upper()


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
    levels = sorted({level for m in results.methods.values() for level in m.per_qp}, key=int)
    return _table(
        results.methods,
        lambda method: {
            **{f"{results.unit} {level}": _number(method.per_qp.get(level)) for level in levels},
            "Overall": _number(method.cer),
            "95% interval": "–".join(map(_number, method.ci95 or [None])),
            "Digits": _number(method.digits.cer),
            "Misleading numbers": _number(method.misleading_numbers),
            "Errors in doubt": _number(method.errors_in_doubt),
        },
    )


def leaderboard_table(results: Results) -> Table:
    """By rank where people voted, then by CER, then by the first metric."""
    methods = results.methods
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
            "Rank": _number(method.rank, 0),
            "Score": _number(method.score, 4),
            "CMOS (95% CI)": cmos if method.votes else _MISSING,
            "CMOS rank": _MISSING if method.score is None else str(method.cmos_rank),
            "Votes": _number(method.votes, 0),
            **{m.label: _number(means.get(key), m.decimals) for key, m in metrics.items()},
            "CER": _number(method.cer),
            "Q": _number(method.q, 2),
        }

    return _table({name: methods[name] for name in sorted(methods, key=order)}, cells)


def cost_table(results: Results) -> Table:
    def cells(method: MethodResult) -> dict[str, str]:
        if not (cost := method.cost):
            return {}
        return {
            "Input": cost.input,
            "Parameters": f"{cost.parameters:,}",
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


def flat_rows(results: Results) -> list[list[object]]:
    """For a spreadsheet: a row for each method and level, and one for its mean."""
    keys = dict.fromkeys(key for method in results.methods.values() for key in method.measures)
    overall = ["cmos", "score", "q", "parameters", "gflops", "latency"]
    rows: list[list[object]] = [
        ["method", results.unit.lower(), "kbps", *keys, "digit_cer", *overall]
    ]
    for name, method in results.methods.items():
        measures = [method.measures.get(key) for key in keys]
        for level, rate in method.kbps.items():
            values = [m and m.per_qp[level] for m in measures] + [method.digits.per_qp.get(level)]
            rows.append([name, int(level), rate, *values, *[None] * len(overall)])
        totals = map((dict(method) | dict(method.cost or {})).get, overall)
        means = (m and m.mean for m in measures)
        rows.append([name, "overall", None, *means, method.digits.cer, *totals])
    return rows
