"""The metadata that tells a player to wrap a video around the viewer."""

import os
import struct
from pathlib import Path
from typing import NamedTuple

import av
from av.sidedata.sidedata import Type

_EQUIRECTANGULAR, _PARTIAL = 0, 2
_SIDE_BY_SIDE = 2
_STEREO_MODES = {1: _SIDE_BY_SIDE, 2: 1}
"""From FFmpeg's codes to those of MP4."""
_PATH_TO_SAMPLE_ENTRY = (b"trak", b"mdia", b"minf", b"stbl", b"stsd")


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


def read_sphere(picture: av.VideoFrame) -> Sphere | None:
    if (mapping := picture.side_data.get(Type.SPHERICAL)) is None:
        return None
    projection, *pose, left, top, right, bottom = struct.unpack_from("4i4I", bytes(mapping))
    if projection not in (_EQUIRECTANGULAR, _PARTIAL):
        return None
    stereo = picture.side_data.get(Type.STEREO3D)
    mode = 0 if stereo is None else _STEREO_MODES.get(struct.unpack_from("i", bytes(stereo))[0], 0)
    return Sphere(tuple(pose), (top, bottom, left, right), mode)


def _box(kind: bytes, content: bytes, versioned: bool = True) -> bytes:
    content = bytes(4 * versioned) + content
    return struct.pack(">I4s", 8 + len(content), kind) + content


def tag_mp4(path: Path, sphere: Sphere) -> None:
    """Add the metadata, which PyAV cannot, to an MP4 that starts with its video track and ends
    with its index. No sample moves, so only the sizes of the enclosing boxes change."""
    projection = _box(b"prhd", struct.pack(">3i", *sphere.pose))
    projection += _box(b"equi", struct.pack(">4I", *sphere.bounds))
    added = _box(b"st3d", bytes([sphere.stereo])) if sphere.stereo else b""
    added += _box(b"sv3d", _box(b"svhd", b"screensr\0") + _box(b"proj", projection, False), False)
    with path.open("r+b") as file:
        while (header := struct.unpack(">I4s", file.read(8)))[1] != b"moov":
            is_long = header[0] == 1
            file.seek(int.from_bytes(file.read(8)) - 16 if is_long else header[0] - 8, os.SEEK_CUR)
        start = file.seek(-8, os.SEEK_CUR)
        index, enclosing = bytearray(file.read()), [0]
        for kind in _PATH_TO_SAMPLE_ENTRY:
            at = enclosing[-1] + 8
            while index[at + 4 : at + 8] != kind:
                at += int.from_bytes(index[at : at + 4])
            enclosing.append(at)
        entry = enclosing[-1] + 16
        end = entry + int.from_bytes(index[entry : entry + 4])
        for at in [*enclosing, entry]:
            index[at : at + 4] = (int.from_bytes(index[at : at + 4]) + len(added)).to_bytes(4)
        file.seek(start)
        file.write(index[:end] + added + index[end:])
