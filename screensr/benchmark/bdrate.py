"""Bjøntegaard's delta bit rate."""

from collections.abc import Sequence

import numpy as np

type Curve = Sequence[tuple[float, float]]
"""Points of bit rate and quality."""


def bd_rate(anchor: Curve, test: Curve) -> float | None:
    """The mean change of bit rate at equal quality, in percent; negative is a saving.

    None unless quality moves one way with the rate on both curves, and their qualities overlap.
    """
    if min(len(anchor), len(test)) < 2:
        return None
    from scipy.interpolate import PchipInterpolator

    curves = []
    for curve in (anchor, test):
        rates, qualities = np.array(sorted(curve)).T
        if not ((np.diff(qualities) > 0).all() or (np.diff(qualities) < 0).all()):
            return None
        order = qualities.argsort()
        curves.append(PchipInterpolator(qualities[order], np.log(rates[order])))
    low, high = max(curve.x[0] for curve in curves), min(curve.x[-1] for curve in curves)
    if low >= high:
        return None
    before, after = (curve.integrate(low, high) / (high - low) for curve in curves)
    return float(100 * np.expm1(after - before))
