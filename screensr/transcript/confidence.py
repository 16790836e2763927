"""How likely a word is to be right, from the recogniser's own probability.

`tools/calibrate_confidence.py` fits these figures on rendered screens that no network trained on.
Run it again whenever the recogniser or `fast` is trained anew.
"""

import math

SURE = 0.9
"""The confidence from which a word is sure."""

CLEAR = 0.9
"""The recogniser's probability from which a word gets no restoring and no second opinion."""

CALIBRATION = {"number": (0.759, 0.014), "word": (0.694, 0.433)}
"""The slope and the intercept, from the recogniser's log odds to the true ones."""

_LEAST = 1e-6


def kind_of(text: str) -> str:
    return "number" if any(map(str.isdigit, text)) else "word"


def log_odds(probability: float) -> float:
    return math.log(max(probability, _LEAST) / max(1 - probability, _LEAST))


def calibrated(text: str, probability: float) -> float:
    slope, intercept = CALIBRATION[kind_of(text)]
    return round(1 / (1 + math.exp(-slope * log_odds(probability) - intercept)), 4)
