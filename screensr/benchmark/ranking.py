"""Ranks that allow for uncertainty, and how well metrics agree with people."""

import itertools
import math
import warnings
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from screensr.benchmark.challenge import icme_score
from screensr.benchmark.figures import MethodResult
from screensr.benchmark.levels import describe_levels, shared_levels
from screensr.benchmark.results import Results
from screensr.benchmark.vote_tables import Opinion, method_key
from screensr.benchmark.votes import read_votes
from screensr.core.errors import ScreensrError


class Estimate(NamedTuple):
    mean: float
    ci95: float

    def ties(self, other: Estimate) -> bool:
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


def add_ranks(results: Results, opinions: Mapping[str, Opinion]) -> None:
    """Rank the methods that people voted on: by Eq. 1, or without CERs by CMOS alone."""
    estimates = {name: Estimate(o.cmos, o.ci95 or 0) for name, o in opinions.items()}
    scores = {}
    for name, rank in chained_ranks(estimates).items():
        method, opinion = results.methods[name], opinions[name]
        method.rank = method.cmos_rank = rank
        method.cmos, method.cmos_ci95, method.votes = opinion.cmos, opinion.ci95, opinion.votes
        if method.cer is not None:
            method.score = icme_score(opinion.cmos, method.cer)
            scores[name] = Estimate(-method.score, 0)
    for name, rank in chained_ranks(scores).items():
        results.methods[name].rank = rank


def add_correlations(results: Results) -> None:
    """Between CMOS and each measure that three ranked methods or more have."""
    columns: dict[str, list[tuple[Estimate, Estimate]]] = {}
    for method in results.methods.values():
        if method.cmos is not None:
            cmos = Estimate(method.cmos, method.cmos_ci95 or 0)
            for key, measure in method.measures.items():
                low, high = measure.ci95 or (0, 0)
                columns.setdefault(key, []).append((cmos, Estimate(measure.mean, (high - low) / 2)))
    results.correlations = {
        key: correlations(*zip(*pairs, strict=True))
        for key, pairs in columns.items()
        if len(pairs) > 2
    }


def check_rankable(subject: object, levels: Mapping[str, Collection[str]]) -> list[str] | None:
    """Refuse methods that have no level in common. Gives `shared_levels`."""
    if (shared := shared_levels(levels)) == []:
        raise ScreensrError(
            f"{subject}: the methods were scored at different QPs or levels "
            f"({describe_levels(levels)}), and cannot be ranked"
        )
    return shared


def rank_votes(votes: Sequence[Path], scores: Path | None = None) -> Results:
    """The methods in the vote files, best first, with the CERs of the results file `scores`."""
    opinions, notes = read_votes(votes)
    results = Results(methods={name: MethodResult() for name in opinions})
    if scores:
        measured = Results.load(scores).methods
        opinions = match_methods(opinions, list(measured))
        if any(measured[name].cer is None for name in opinions):
            raise ScreensrError(f"{scores}: holds no CERs; give what `screensr cer --json` prints")
        results.methods = {name: MethodResult(cer=measured[name].cer) for name in opinions}
        rates = {name: measured[name].per_qp for name in opinions if measured[name].per_qp}
        if shared := check_rankable(scores, rates):
            notes.append(
                f"The methods have different QPs, so CER is over {', '.join(shared)} only."
            )
            for name, per_level in rates.items():
                results.methods[name].cer = fmean(per_level[level] for level in shared)
    results.add_notes(*notes)
    add_ranks(results, opinions)
    results.methods = dict(sorted(results.methods.items(), key=lambda item: item[1].rank or 0))
    return results.announce()


def match_methods(opinions: Mapping[str, Opinion], methods: Sequence[str]) -> dict[str, Opinion]:
    """The opinions under the methods' own spelling."""
    spellings = {method_key(name): name for name in methods} | {name: name for name in methods}
    matched = {}
    for name, opinion in opinions.items():
        if (method := spellings.get(name) or spellings.get(method_key(name))) is None:
            raise ScreensrError(f"{name}: has votes, but is not one of {', '.join(methods)}")
        matched[method] = opinion
    return matched
