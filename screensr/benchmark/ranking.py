"""Ranks that allow for uncertainty, and how well metrics agree with people."""

import itertools
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from screensr.benchmark.challenge import icme_score
from screensr.benchmark.votes import Opinion, method_key
from screensr.core.errors import ScreensrError


class Estimate(NamedTuple):
    mean: float
    ci95: float

    def ties(self, other: "Estimate") -> bool:
        return abs(self.mean - other.mean) <= max(self.ci95, other.ci95) + 1e-12


def chained_ranks(estimates: Mapping[str, Estimate]) -> dict[str, int]:
    """The ICME report's: highest first, and one that ties with the one above shares its rank."""
    order = sorted(estimates, key=lambda name: -estimates[name].mean)
    steps = (not estimates[a].ties(estimates[b]) for a, b in itertools.pairwise(order))
    return dict(zip(order, itertools.accumulate(steps, initial=1), strict=False))


def grouped_ranks(estimates: Sequence[Estimate]) -> list[float]:
    """Naderi and Möller's, for Tau-b95: lowest first, and all in a group tie with each other."""
    groups: list[list[int]] = []
    for item in sorted(range(len(estimates)), key=lambda n: estimates[n].mean):
        if groups and all(estimates[item].ties(estimates[other]) for other in groups[-1]):
            groups[-1].append(item)
        else:
            groups.append([item])
    ranks, before = [0.0] * len(estimates), 0
    for group in groups:
        for item in group:
            ranks[item] = before + (len(group) + 1) / 2
        before += len(group)
    return ranks


def correlations(first: Sequence[Estimate], second: Sequence[Estimate]) -> dict[str, float | None]:
    """Each is None where it is undefined, as when every method ties."""
    from scipy import stats

    means = [[estimate.mean for estimate in estimates] for estimates in (first, second)]
    with warnings.catch_warnings(action="ignore"):
        values = {
            "pearson": stats.pearsonr(*means),
            "spearman": stats.spearmanr(*means),
            "tau_b": stats.kendalltau(*means),
            "tau_b95": stats.kendalltau(grouped_ranks(first), grouped_ranks(second)),
        }
    return {name: float(v[0]) if math.isfinite(v[0]) else None for name, v in values.items()}


def leaderboard(
    opinions: Mapping[str, Opinion], error_rates: Mapping[str, float] | None = None
) -> dict[str, dict[str, Any]]:
    """The methods that people voted on, best first: by Eq. 1, or without CERs by CMOS alone."""
    estimates = {name: Estimate(o.cmos, o.ci95 or 0) for name, o in opinions.items()}
    rows: dict[str, dict[str, Any]] = {
        name: {
            "rank": rank,
            "cmos_rank": rank,
            "cmos": o.cmos,
            "cmos_ci95": o.ci95,
            "votes": o.votes,
        }
        for name, rank in chained_ranks(estimates).items()
        for o in [opinions[name]]
    }
    if error_rates is None:
        return rows
    for name, row in rows.items():
        row.update(cer=error_rates[name], score=icme_score(row["cmos"], error_rates[name]))
    ranks = chained_ranks({name: Estimate(-row["score"], 0) for name, row in rows.items()})
    return {name: rows[name] | {"rank": rank} for name, rank in ranks.items()}


def match_methods(opinions: Mapping[str, Opinion], methods: Sequence[str]) -> dict[str, Opinion]:
    """The opinions under the methods' own spelling."""
    spellings = {method_key(name): name for name in methods} | {name: name for name in methods}
    matched = {}
    for name, opinion in opinions.items():
        if (method := spellings.get(name) or spellings.get(method_key(name))) is None:
            raise ScreensrError(f"{name}: has votes, but is not one of {', '.join(methods)}")
        matched[method] = opinion
    return matched
