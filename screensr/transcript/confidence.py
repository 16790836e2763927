"""How likely a word is to be right, from the recogniser's own probability."""

SURE = 0.9


def calibrated(text: str, probability: float) -> float:
    return round(probability, 4)
