"""People's votes on the comparison scale from −3 to +3, and their mean, the CMOS."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from screensr.benchmark.levels import describe_levels, shared_levels
from screensr.benchmark.vote_tables import Opinion, VoteRow, method_key, read_vote_rows
from screensr.core.errors import ScreensrError


class Poll(NamedTuple):
    opinions: dict[str, Opinion]
    """By method."""
    notes: list[str]
    """What a reader of the ranking must know about the votes."""


def read_votes(paths: Sequence[Path]) -> Poll:
    """Each method's votes in all these tables, at the levels that every method was rated at."""
    rows, repeats = _each_once(paths)
    notes = [f"{repeats:,} repeated vote(s) were counted once."] if repeats else []
    spellings: dict[str, str] = {}
    by_method: dict[str, list[VoteRow]] = {}
    for row in rows:
        by_method.setdefault(spellings.setdefault(method_key(row.method), row.method), []).append(
            row
        )
    levels = {name: {row.level for row in own} - {""} for name, own in by_method.items()}
    if (shared := shared_levels(levels)) is not None:
        problem = f"methods were rated at different QPs or levels ({describe_levels(levels)})"
        if not shared:
            raise ScreensrError(f"{paths[0]}: the {problem}, and cannot be ranked")
        notes.append(f"The {problem}, so only the votes at {', '.join(shared)} count.")
        by_method = {
            n: [r for r in own if r.level in ("", *shared)] for n, own in by_method.items()
        }
    if scaled := sum(row.scaled for own in by_method.values() for row in own):
        notes.append(f"{scaled:,} vote(s) were cast on clips that were not shown pixel for pixel.")
    return Poll({name: _pooled([r.opinion for r in own]) for name, own in by_method.items()}, notes)


def _each_once(paths: Sequence[Path]) -> tuple[list[VoteRow], int]:
    """A rater's vote on one clip is one vote however many files hold it; if they disagree, it is
    their mean. Also gives the number of repeats."""
    rows: list[VoteRow] = []
    copies: dict[object, list[VoteRow]] = {}
    for path in {os.path.realpath(path): path for path in paths}.values():
        seen: Counter[object] = Counter()
        for row in read_vote_rows(path):
            if not (row.rater and row.clip):
                rows.append(row)
                continue
            trial = method_key(row.rater), method_key(row.method), row.clip, row.level
            copies.setdefault((trial, seen[trial]), []).append(row)
            seen[trial] += row.may_repeat
    for same in copies.values():
        vote = fmean({row.opinion.cmos for row in same})
        rows.append(same[0]._replace(opinion=same[0].opinion._replace(cmos=vote)))
    return rows, sum(len(same) - 1 for same in copies.values())


def _pooled(parts: Sequence[Opinion]) -> Opinion:
    """The same as from all their votes together."""
    votes = sum(part.votes for part in parts)
    mean = sum(part.votes * part.cmos for part in parts) / votes
    squares = sum((n - 1) * deviation**2 + n * (cmos - mean) ** 2 for n, cmos, deviation in parts)
    return Opinion(votes, mean, math.sqrt(squares / max(votes - 1, 1)))
