"""Adding metadata to an MP4 or a MOV, which PyAV cannot attach to a stream that it encodes."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

_PATH_TO_SAMPLE_ENTRY = (b"trak", b"mdia", b"minf", b"stbl", b"stsd")
_SAMPLE_ENTRY_FIELDS = 86


def box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I4s", 8 + len(content), kind) + content


def full_box(kind: bytes, content: bytes) -> bytes:
    """With a version and flags of zero."""
    return box(kind, bytes(4) + content)


def _read_index(file: BinaryIO) -> tuple[int, bytearray, list[int]]:
    """Where the moov box starts, its bytes, and the places in it of the boxes down to the first
    track's sample entry."""
    while (header := struct.unpack(">I4s", file.read(8)))[1] != b"moov":
        is_long = header[0] == 1
        file.seek(int.from_bytes(file.read(8)) - 16 if is_long else header[0] - 8, os.SEEK_CUR)
    start = file.seek(-8, os.SEEK_CUR)
    index, enclosing = bytearray(file.read(header[0])), [0]
    for kind in _PATH_TO_SAMPLE_ENTRY:
        at = enclosing[-1] + 8
        while index[at + 4 : at + 8] != kind:
            at += int.from_bytes(index[at : at + 4])
        enclosing.append(at)
    return start, index, [*enclosing, enclosing[-1] + 16]


def _end(index: bytearray, start: int) -> int:
    return start + int.from_bytes(index[start : start + 4])


def add_boxes(path: Path, boxes: bytes) -> None:
    """To the sample entry of a file that starts with its video track and ends with its index.

    No sample moves, so only the sizes of the enclosing boxes change.
    """
    with path.open("r+b") as file:
        start, index, enclosing = _read_index(file)
        end = _end(index, enclosing[-1])
        for at in enclosing:
            index[at : at + 4] = (int.from_bytes(index[at : at + 4]) + len(boxes)).to_bytes(4)
        file.seek(start)
        file.write(index[:end] + boxes + index[end:])


def hide_box(path: Path, kind: bytes) -> None:
    """Turn a box of the video's sample entry into padding."""
    with path.open("r+b") as file:
        start, index, [*_, entry] = _read_index(file)
        at = entry + _SAMPLE_ENTRY_FIELDS
        while at + 8 <= _end(index, entry):
            if index[at + 4 : at + 8] == kind:
                file.seek(start + at + 4)
                file.write(b"free")
            at = _end(index, at)
