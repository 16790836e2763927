"""The value types that every layer shares."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from screensr.core.color import BT709, Color

Pixels = NDArray[np.uint8]


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    def times(self, factor: float) -> Size:
        return Size(max(1, round(self.width * factor)), max(1, round(self.height * factor)))

    def rounded_up(self, step: int) -> Size:
        return Size(self.width + -self.width % step, self.height + -self.height % step)

    def even(self) -> Size:
        """Rounded up to what 4:2:0 encoders take."""
        return self.rounded_up(2)


class Box(NamedTuple):
    """A rectangle of pixels; right and bottom are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def at(cls, left: int, top: int, size: Size) -> Box:
        return cls(left, top, left + size.width, top + size.height)

    @classmethod
    def of(cls, plane: NDArray[np.generic]) -> Box:
        """The whole of a picture."""
        return cls(0, 0, plane.shape[1], plane.shape[0])

    @classmethod
    def around(cls, points: Iterable[Iterable[float]]) -> Box:
        """The smallest box that holds a polygon."""
        xs, ys = zip(*points, strict=True)
        return cls(round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys)))

    @classmethod
    def enclosing(cls, boxes: Iterable[Box]) -> Box:
        return cls.around(corner for box in boxes for corner in (box[:2], box[2:]))

    @property
    def size(self) -> Size:
        return Size(self.right - self.left, self.bottom - self.top)

    @property
    def area(self) -> int:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def moved(self, x: int, y: int) -> Box:
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, margin: int) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def scaled(self, factor: float) -> Box:
        return Box(*(round(edge * factor) for edge in self))

    def stretched(self, before: Size, after: Size) -> Box:
        """The same part of a picture that is scaled from one size to another."""
        across, down = after.width / before.width, after.height / before.height
        return Box(*(round(e * f) for e, f in zip(self, (across, down) * 2, strict=True)))

    def __and__(self, other: Box) -> Box:
        """The overlap, whose area is 0 if there is none."""
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def holds(self, other: Box) -> bool:
        return self & other == other


class Correction(NamedTuple):
    """A word that was read as `before` and mended, with the scores that decided it."""

    box: Box
    before: str
    after: str
    scores: dict[str, float]


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright, limited-range Y'CbCr picture, 4:2:0 or 4:4:4. Its planes are never written to.

    They are uint8, except between a job's reader and its encoder, where 10-bit video is uint16.
    """

    y: Pixels
    u: Pixels
    v: Pixels
    color: Color = BT709
    time: Fraction = Fraction(0)
    duration: Fraction = Fraction(1, 30)
    corrections: tuple[Correction, ...] = ()
    """The words that are redrawn in it."""
    unchanged: bool = False
    """Whether it shows the same picture as the frame before it in its stream."""

    @property
    def planes(self) -> tuple[Pixels, Pixels, Pixels]:
        return self.y, self.u, self.v

    @property
    def size(self) -> Size:
        return Size(self.y.shape[1], self.y.shape[0])

    @property
    def box(self) -> Box:
        return Box.of(self.y)

    @property
    def subsampled(self) -> bool:
        return self.u.shape != self.y.shape

    @property
    def depth(self) -> int:
        return 8 if self.y.itemsize == 1 else 10

    def with_planes(self, planes: Iterable[Pixels]) -> Frame:
        y, u, v = planes
        return replace(self, y=y, u=u, v=v)
