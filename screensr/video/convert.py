"""Frames to and from PyAV and RGB, and at other sizes."""

import threading
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Literal

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from screensr.core.color import BT709, Color
from screensr.core.frame import Box, Frame, Pixels, Size

Kernel = Literal["lanczos", "bicubic", "bilinear", "area", "spline", "gauss", "point"]

_SWSCALE_MATRICES = {
    4: Colorspace.FCC,
    5: Colorspace.ITU601,
    6: Colorspace.ITU601,
    7: Colorspace.SMPTE240M,
    9: Colorspace.BT2020,
}
_LUMA_SHARES = {
    Colorspace.ITU709: (0.2126, 0.0722),
    Colorspace.FCC: (0.3, 0.11),
    Colorspace.ITU601: (0.299, 0.114),
    Colorspace.SMPTE240M: (0.212, 0.087),
    Colorspace.BT2020: (0.2627, 0.0593),
}
"""Of red and of blue."""
# swscale's default paths are off by up to three levels.
_EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@lru_cache(maxsize=32)
def _reformatter(*_key: object) -> VideoReformatter:
    return VideoReformatter()


def _reformat(picture: av.VideoFrame, **options: Any) -> av.VideoFrame:
    """Setting swscale up costs more than running it, so each thread keeps its recent setups."""
    source = (picture.format.name, picture.width, picture.height)
    reformatter = _reformatter(threading.get_ident(), *source, *options.items())
    return reformatter.reformat(picture, threads=1, **options)


def _matrix(color: Color) -> Colorspace:
    return _SWSCALE_MATRICES.get(color.matrix, Colorspace.ITU709)


def _pixel_format(subsampled: bool, depth: int) -> str:
    return ("yuv420p" if subsampled else "yuv444p") + ("10le" if depth > 8 else "")


def pixel_format(frame: Frame) -> str:
    """FFmpeg's name for it."""
    return _pixel_format(frame.subsampled, frame.depth)


def _planes(picture: av.VideoFrame) -> list[Pixels]:
    """Views of a planar picture's memory."""
    kind = np.uint16 if picture.format.name.endswith("10le") else np.uint8
    return [
        np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width]
        for plane in picture.planes
    ]


def _converted(picture: av.VideoFrame, name: str, color: Color) -> av.VideoFrame:
    """In the pixel format `name`, which is limited-range unless it is RGB."""
    layout = picture.format
    is_rgb = layout.is_rgb or layout.has_palette
    full_range = is_rgb or picture.color_range == ColorRange.JPEG or layout.name.startswith("yuvj")
    if layout.name == name and (is_rgb or not full_range):
        return picture
    return _reformat(
        picture,
        format=name,
        src_colorspace=_matrix(color),
        dst_colorspace=_matrix(color),
        src_color_range=ColorRange.JPEG if full_range else ColorRange.MPEG,
        dst_color_range=ColorRange.JPEG if name.startswith("rgb") else ColorRange.MPEG,
        interpolation=_EXACT,
    )


def _color(picture: av.VideoFrame) -> Color:
    is_rgb = picture.format.is_rgb or picture.format.has_palette
    matrix = BT709.matrix if is_rgb else picture.colorspace
    tags = Color(matrix, picture.color_primaries, picture.color_trc)
    return tags.resolved(picture.width, picture.height)


def _widened(picture: av.VideoFrame) -> av.VideoFrame:
    """RGB of fewer than 8 bits as rgb24. swscale only shifts such values, so white turns grey."""
    rgb = _converted(picture, "rgb24", BT709)
    white = av.VideoFrame(2, 2, picture.format.name)
    white.planes[0].update(b"\xff" * white.planes[0].buffer_size)
    gains = 255 / _converted(white, "rgb24", BT709).to_ndarray()[0, 0]
    widened = np.asarray(cv2.transform(rgb.to_ndarray(), np.diag(gains)), np.uint8)
    return av.VideoFrame.from_ndarray(widened, "rgb24")


def from_av(picture: av.VideoFrame, depth: int = 8) -> Frame:
    """Any pixel format as a Frame, without a copy where it already is one. Drops the time."""
    layout, color = picture.format, _color(picture)
    if layout.is_rgb and layout.components[0].bits < 8 and not layout.is_bayer:
        picture = _widened(picture)
    name = _pixel_format(layout.chroma_height(2) == 1, depth)
    y, u, v = _planes(_converted(picture, name, color))
    return Frame(y, u, v, color)


def to_rgba(picture: av.VideoFrame) -> Pixels:
    """(height, width, 4)."""
    return np.asarray(_converted(picture, "rgba", _color(picture)).to_ndarray(), np.uint8)


def to_av(frame: Frame) -> av.VideoFrame:
    """A tagged copy, with no time."""
    picture = av.VideoFrame(*frame.size, pixel_format(frame))
    for plane, pixels in zip(_planes(picture), frame.planes, strict=True):
        plane[:] = pixels
    picture.colorspace, picture.color_primaries, picture.color_trc = frame.color
    picture.color_range = ColorRange.MPEG
    return picture


def to_8bit(frame: Frame) -> Frame:
    if frame.depth == 8:
        return frame
    return frame.with_planes(
        np.asarray(cv2.convertScaleAbs(p, alpha=0.25), np.uint8) for p in frame.planes
    )


def from_rgb(pixels: Pixels) -> Frame:
    return from_av(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24"))


@cache
def _rgb_transform(matrix: Colorspace) -> np.ndarray:
    red, blue = _LUMA_SHARES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    differences = (np.eye(3)[[2, 0]] - luma) * 112 / (1 - np.array([[blue], [red]]))
    gains = np.linalg.inv(np.vstack([219 * luma, differences]) / 255)
    return np.column_stack([gains, -gains @ (16, 128, 128)])


def to_rgb(frame: Frame) -> Pixels:
    """By OpenCV, which is five times as quick as swscale's exact path."""
    pixels = cv2.merge(with_full_chroma(frame).planes)
    return np.asarray(cv2.transform(pixels, _rgb_transform(_matrix(frame.color))), np.uint8)


def resize(frame: Frame, size: Size, kernel: Kernel = "lanczos", subsample: bool = True) -> Frame:
    """Scale as FFmpeg does, to 4:2:0 unless `subsample` is off."""
    if frame.size == size and frame.subsampled == subsample:
        return frame
    picture = _reformat(
        to_av(frame),
        width=size.width,
        height=size.height,
        format=_pixel_format(subsample, frame.depth),
        interpolation=kernel.upper(),
    )
    return frame.with_planes(_planes(picture))


def with_full_chroma(frame: Frame) -> Frame:
    """As 4:4:4, by bilinear interpolation."""
    if not frame.subsampled:
        return frame
    u, v = (cv2.resize(plane, frame.size.even())[frame.box.slices] for plane in (frame.u, frame.v))
    return replace(frame, u=np.asarray(u, frame.y.dtype), v=np.asarray(v, frame.y.dtype))


def _plane_boxes(frame: Frame, box: Box) -> tuple[Box, Box, Box]:
    if not frame.subsampled:
        return box, box, box
    half = Box.at(box.left // 2, box.top // 2, box.size.even().times(0.5))
    return box, half, half


def crop(frame: Frame, box: Box) -> Frame:
    if box.left % 2 or box.top % 2:
        frame = with_full_chroma(frame)
    boxes = _plane_boxes(frame, box)
    return frame.with_planes(p[b.slices] for p, b in zip(frame.planes, boxes, strict=True))


def pad(frame: Frame, size: Size) -> Frame:
    """Grown to `size` by repeating the last row and column."""
    if size == frame.size:
        return frame
    return frame.with_planes(
        np.pad(plane, ((0, box.bottom - len(plane)), (0, box.right - plane.shape[1])), "edge")
        for plane, box in zip(frame.planes, _plane_boxes(frame, Box.at(0, 0, size)), strict=True)
    )


def wrapped(frame: Frame, margin: int) -> Frame:
    """With the columns from each side's opposite edge added to it."""
    planes = with_full_chroma(frame).planes
    return frame.with_planes(np.pad(plane, ((0, 0), (margin, margin)), "wrap") for plane in planes)


def letterbox(frame: Frame, size: Size) -> Frame:
    """Scaled to fit an even `size` without distortion, and centred on black."""
    fitted = frame.size.times(min(size.width / frame.size.width, size.height / frame.size.height))
    inner = resize(frame, fitted.even())
    spare = (size.width - inner.size.width, size.height - inner.size.height)
    box = Box.at(spare[0] // 4 * 2, spare[1] // 4 * 2, inner.size)
    planes = blank(size, frame.color, frame.depth).planes
    for target, part, plane in zip(planes, _plane_boxes(inner, box), inner.planes, strict=True):
        target[part.slices] = plane
    corrections = tuple(
        c._replace(box=c.box.stretched(frame.size, inner.size).moved(box.left, box.top))
        for c in frame.corrections
    )
    return replace(frame.with_planes(planes), corrections=corrections)


def blank(size: Size, color: Color, depth: int = 8) -> Frame:
    """Black, 4:2:0."""
    chroma = size.even().times(0.5)[::-1]
    kind: Any = np.uint8 if depth == 8 else np.uint16
    u, v = np.full((2, *chroma), 128 << depth - 8, kind)
    return Frame(np.full(size[::-1], 16 << depth - 8, kind), u, v, color)


def with_matrix(frame: Frame, color: Color) -> Frame:
    """The same colours, coded with the matrix of `color`."""
    if _matrix(frame.color) == _matrix(color):
        return frame
    picture = _reformat(
        to_av(frame), src_colorspace=_matrix(frame.color), dst_colorspace=_matrix(color)
    )
    return replace(frame.with_planes(_planes(picture)), color=color)
