"""Mending timestamps that a muxer would refuse."""

from fractions import Fraction

TICK = Fraction(1, 1000)
"""The least gap between frames that every container can store."""
_JUMP = 1


class Clock:
    """Makes one stream's times rise: a missing time follows on, a repeated one moves by a tick,
    and after a jump back, as where recordings were joined, all later times are shifted."""

    def __init__(self) -> None:
        self._last: Fraction | None = None
        self.next = self._shift = Fraction(0)

    @property
    def started(self) -> bool:
        return self._last is not None

    def mend(self, stated: Fraction | None, duration: Fraction) -> Fraction:
        time = self.next if stated is None else stated + self._shift
        if self._last is not None:
            if time < self._last - _JUMP:
                self._shift += self.next - time
                time = self.next
            time = max(time, self._last + TICK)
        self._last, self.next = time, time + duration
        return time
