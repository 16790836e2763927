"""Results as rows of text, the heading first, for the terminal and the report alike."""

from collections.abc import Callable, Mapping
from typing import Any

from screensr.benchmark.metrics import METRICS
from screensr.benchmark.results import Results, measures_of

Table = list[list[str]]
Figures = Mapping[str, Any]


def label(measure: str) -> str:
    return METRICS[measure].label if measure in METRICS else "CER"


def _number(value: float | None, decimals: int = 3) -> str:
    return "–" if value is None else f"{value:.{decimals}f}"


def _table(
    methods: Mapping[str, Figures], columns: Mapping[str, Callable[[Figures], str]]
) -> Table:
    """A figure that a method lacks is a dash, and a column of nothing else is left out."""

    def cell(column: Callable[[Figures], str], figures: Figures) -> str:
        try:
            return column(figures)
        except KeyError:
            return "–"

    filled = [
        [title, *(cell(column, f) for f in methods.values())] for title, column in columns.items()
    ]
    kept = [column for column in filled if set(column[1:]) - {"–"}]
    return list(map(list, zip(["Method", *methods], *kept, strict=True))) if kept else []


def _figure(*keys: str, decimals: int = 3) -> Callable[[Figures], str]:
    def column(figures: Any) -> str:
        for key in keys:
            figures = figures[key]
        return _number(figures, decimals)

    return column


def _levels(results: Results) -> list[str]:
    found = (
        k for f in results["methods"].values() for m in measures_of(f).values() for k in m["per_qp"]
    )
    return sorted(set(found), key=int)


def cer_table(results: Results) -> Table:
    columns = {f"{results['unit']} {level}": _figure("per_qp", level) for level in _levels(results)}
    columns |= {
        "Overall": _figure("cer"),
        "95% interval": lambda f: "–".join(map(_number, f["ci95"])),
        "Digits": _figure("digits", "cer"),
        "Misleading numbers": _figure("misleading_numbers"),
        "Errors in doubt": _figure("errors_in_doubt"),
    }
    return _table(results["methods"], columns)


def leaderboard_table(methods: Mapping[str, Figures]) -> Table:
    """By rank where people voted, then by CER, then by the first metric."""

    def order(name: str) -> tuple[float, float, float]:
        figures = methods[name]
        key, first = next(iter(figures.get("metrics", {}).items()), ("psnr", {"mean": 0}))
        sign = -1 if METRICS[key].higher_is_better else 1
        return figures.get("rank", len(methods) + 1), figures.get("cer", 0), sign * first["mean"]

    columns = {
        "Rank": _figure("rank", decimals=0),
        "Score": _figure("score", decimals=4),
        "CMOS (95% CI)": lambda f: f"{f['cmos']:.3f} ({_number(f['cmos_ci95'])})",
        "CMOS rank": lambda f: str(f["cmos_rank"]) if "score" in f else "–",
        "Votes": _figure("votes", decimals=0),
        **{e.label: _figure("metrics", k, "mean", decimals=e.decimals) for k, e in METRICS.items()},
        "CER": _figure("cer"),
        "Q": _figure("q", decimals=2),
    }
    return _table({name: methods[name] for name in sorted(methods, key=order)}, columns)


def cost_table(results: Results) -> Table:
    columns: dict[str, Callable[[Figures], str]] = {
        "Input": lambda f: f["cost"]["input"],
        "Parameters": lambda f: f"{f['cost']['parameters']:,}",
        "GFLOPs": _figure("cost", "gflops", decimals=1),
        "Latency (ms)": lambda f: _number(1000 * f["cost"]["latency"], 1),
    }
    return _table({name: f for name, f in results["methods"].items() if "cost" in f}, columns)


def bd_rate_table(results: Results) -> Table:
    columns = {f"{label(key)} (%)": _figure("bd_br", key, decimals=1) for key in [*METRICS, "cer"]}
    return _table({name: f for name, f in results["methods"].items() if "bd_br" in f}, columns)


def correlation_table(results: Results) -> Table:
    rows = [
        [label(key), *map(_number, values.values())]
        for key, values in results.get("correlations", {}).items()
    ]
    return [["Metric", "Pearson", "Spearman", "Tau-b", "Tau-b95"], *rows] if rows else []


def flat_rows(results: Results) -> list[list[object]]:
    """For a spreadsheet: a row for each method and level, and one for its mean."""
    keys = list(dict.fromkeys(key for f in results["methods"].values() for key in measures_of(f)))
    overall = ["cmos", "score", "q", "parameters", "gflops", "latency"]
    rows: list[list[object]] = [
        ["method", results["unit"].lower(), "kbps", *keys, "digit_cer", *overall]
    ]
    for name, figures in results["methods"].items():
        measures, digits = measures_of(figures), figures.get("digits", {})
        columns = [measures.get(key, {}) for key in keys] + [digits | {"mean": digits.get("cer")}]
        for level, rate in figures["kbps"].items():
            values = [column.get("per_qp", {}).get(level) for column in columns]
            rows.append([name, int(level), rate, *values, *[None] * len(overall)])
        totals = [(figures | figures.get("cost", {})).get(key) for key in overall]
        rows.append([name, "overall", None, *(column.get("mean") for column in columns), *totals])
    return rows
