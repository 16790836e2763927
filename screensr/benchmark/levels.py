"""How hard a clip was degraded, and which of those levels several methods can be compared at."""

from collections.abc import Collection, Iterable, Mapping

type Level = int | str
"""A QP, a bit rate in kbit/s, or a route's name."""


def in_order(levels: Iterable[str]) -> list[str]:
    """Each once: numbers rising, and names as they came."""
    return sorted(dict.fromkeys(levels), key=lambda level: int(level) if level.isdecimal() else -1)


def shared_levels(levels: Mapping[str, Collection[str]]) -> list[str] | None:
    """The levels that every method has, or None if they all have the same ones anyway.

    A method that states no level is not counted.

    >>> shared_levels({"a": ["22", "32"], "b": ["32", "37"], "c": []})
    ['32']
    """
    stated = [own for own in levels.values() if own]
    if len(set(map(frozenset, stated))) < 2:
        return None
    return in_order(level for level in stated[0] if all(level in own for own in stated))


def describe_levels(levels: Mapping[str, Collection[str]]) -> str:
    """As "a: 22, 32; b: 32"."""
    return "; ".join(f"{name}: {', '.join(in_order(own))}" for name, own in levels.items() if own)
