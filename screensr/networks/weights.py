"""Where the shipped weights are."""

from pathlib import Path

WEIGHTS = Path(__file__).parents[1] / "inference" / "weights"


def shipped_checkpoint(name: str) -> Path:
    return WEIGHTS / f"{name}.safetensors"
