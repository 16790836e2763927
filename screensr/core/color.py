"""How a frame's Y'CbCr values are to be read, in the code points of ITU-T H.273."""

from typing import NamedTuple

_RGB_MATRIX = 0
UNSPECIFIED = 2
_BT601_MATRIX = 6


class Color(NamedTuple):
    """Colour tags. The range is not one of them: a Frame is always limited-range."""

    matrix: int = 1
    primaries: int = 1
    transfer: int = 1

    def resolved(self, width: int, height: int) -> Color:
        """Fill in missing tags as players do, since their guess changes with the size."""
        guess = BT709.matrix if width >= 1280 or height > 576 else _BT601_MATRIX
        unset = (_RGB_MATRIX, UNSPECIFIED)
        return Color(
            guess if self.matrix in unset else self.matrix,
            BT709.primaries if self.primaries in unset else self.primaries,
            BT709.transfer if self.transfer in unset else self.transfer,
        )


BT709 = Color()
