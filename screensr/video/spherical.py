"""The metadata that tells a player to wrap a video around the viewer."""

import struct
from typing import NamedTuple

import av
from av.sidedata.sidedata import Type

from screensr.video.mp4 import box, full_box

_EQUIRECTANGULAR, _PARTIAL = 0, 2
_SIDE_BY_SIDE = 2
_STEREO_MODES = {1: _SIDE_BY_SIDE, 2: 1}
"""From FFmpeg's codes to those of MP4."""


class Sphere(NamedTuple):
    """An equirectangular projection, in the fields of Spherical Video V2."""

    pose: tuple[int, ...] = (0, 0, 0)
    bounds: tuple[int, ...] = (0, 0, 0, 0)
    """What is cut off at the top, bottom, left and right."""
    stereo: int = 0

    @property
    def wraps(self) -> bool:
        """Whether the picture's left and right edges are neighbours."""
        return not any(self.bounds[2:]) and self.stereo != _SIDE_BY_SIDE

    def boxes(self) -> bytes:
        projection = full_box(b"prhd", struct.pack(">3i", *self.pose))
        projection += full_box(b"equi", struct.pack(">4I", *self.bounds))
        header = full_box(b"svhd", b"screensr\0")
        return stereo_box(self.stereo) + box(b"sv3d", header + box(b"proj", projection))


def stereo_box(mode: int) -> bytes:
    return full_box(b"st3d", bytes([mode])) if mode else b""


def read_stereo(picture: av.VideoFrame) -> int:
    """0 for one view, 1 for one above the other, 2 for side by side."""
    stereo = picture.side_data.get(Type.STEREO3D)
    return 0 if stereo is None else _STEREO_MODES.get(struct.unpack_from("i", bytes(stereo))[0], 0)


def read_sphere(picture: av.VideoFrame) -> Sphere | None:
    if (mapping := picture.side_data.get(Type.SPHERICAL)) is None:
        return None
    projection, *pose, left, top, right, bottom = struct.unpack_from("4i4I", bytes(mapping))
    if projection not in (_EQUIRECTANGULAR, _PARTIAL):
        return None
    return Sphere(tuple(pose), (top, bottom, left, right), read_stereo(picture))
