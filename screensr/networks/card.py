"""What a model says about itself. Reading it needs no torch."""

from typing import NamedTuple

METADATA_KEY = "screensr"
FORMAT_VERSION = 1


class Card(NamedTuple):
    scale: int
    """The output's side over the input's. At 1 it restores a plainly enlarged picture."""
    context: int | None
    """The margin, in input pixels, that a tile is computed with; None if it needs the whole frame.
    It is less than `reach`, and the seam that this costs is accepted."""
    frames: int
    """The current frame and those before it that it looks at."""
    parameters: int
    macs_per_pixel: int
    """Multiply-adds for each input pixel, once folded."""
    version: int = FORMAT_VERSION
    stride: int = 1
    """Input pixels along each side of one position of the network's trunk."""
    reach: int | None = None
    """How far an input pixel can affect the output at all, in input pixels, if that is known."""

    @property
    def is_local(self) -> bool:
        """Whether a change in the input affects only the output near it, and only at once."""
        return self.context is not None and self.frames == 1
