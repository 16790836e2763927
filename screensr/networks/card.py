"""What a model says about itself. Reading it needs no torch."""

from typing import NamedTuple

METADATA_KEY = "screensr"
FORMAT_VERSION = 1


class Card(NamedTuple):
    scale: int
    context: int | None
    frames: int
    parameters: int
    macs_per_pixel: int
    """Multiply-adds for each input pixel, once folded."""
    version: int = FORMAT_VERSION
    stride: int = 1
    """Input pixels along each side of one position of the network's trunk."""

    @property
    def is_local(self) -> bool:
        """Whether a change in the input affects only the output near it, and only at once."""
        return self.context is not None and self.frames == 1
