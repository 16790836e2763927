"""Enlarging a single picture."""

import logging
import os
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import IMAGE_SUFFIXES
from screensr.core.frame import Box, Frame, Pixels
from screensr.jobs.corrections import CorrectionLog
from screensr.jobs.options import Options
from screensr.video.convert import from_rgb, to_rgb
from screensr.video.excerpt import cropped
from screensr.video.images import JPEG_SUFFIXES, Screenshot, write_image
from screensr.video.transparency import flatten, page_level, unflatten

_VIDEO_OPTIONS = ("start", "end", "codec", "crf", "bitrate", "speed")

log = logging.getLogger(__name__)


def upscale_picture(
    source: Path, screenshot: Screenshot, target: Path, options: Options, tag: str
) -> None:
    """`screenshot` is what `source` holds, and `tag` is stored in the result."""
    if target.suffix.lower() not in IMAGE_SUFFIXES:
        suffixes = ", ".join(sorted(IMAGE_SUFFIXES))
        raise ScreensrError(f"{target}: a picture's name must end in one of {suffixes}")
    if options.lossless and target.suffix.lower() in (*JPEG_SUFFIXES, ".avif"):
        raise ScreensrError(f"{target}: this format is never lossless; write a .png or .webp")
    if ignored := [n for n in _VIDEO_OPTIONS if getattr(options, n) != getattr(Options, n)]:
        log.warning(f"{source}: a picture has no use for {', '.join(f'`{n}`' for n in ignored)}")
    rgb, alpha = screenshot.rgb, screenshot.alpha
    # The model must see the text, which in a transparent picture may be drawn by alpha alone.
    page = None if alpha is None else page_level(rgb, alpha)
    rgb = rgb if alpha is None else flatten(rgb, alpha, page)
    small = cropped(from_rgb(rgb), options.crop, source)
    part = Box(*options.crop or small.box).slices
    size = options.geometry.output_size(small.size, source, picture=True)
    upscaler, changes = (
        options.upscaler(size, options.sphere(None), subsample=False),
        CorrectionLog(options),
    )
    [large] = changes.watch([upscaler.push(small)])
    rgb = _in_full_range(large, small, rgb[part])
    if alpha is not None:
        alpha = np.asarray(Image.fromarray(alpha[part]).resize(size, Image.Resampling.LANCZOS))
        rgb = unflatten(rgb, alpha, page)
    result = replace(screenshot, rgb=rgb, alpha=alpha)
    write_image(target, result, options.lossless or not screenshot.lossy, tag)
    with as_user_error(target):
        dated = source.stat()
        os.utime(target, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    changes.save_beside(target)


def _in_full_range(large: Frame, small: Frame, original: Pixels) -> Pixels:
    """`large` as RGB, with what rounding to limited-range Y'CbCr took from `original` given back,
    so that a flat colour stays exactly as it was."""
    lost = cv2.subtract(original, to_rgb(small), dtype=cv2.CV_16S)
    return np.asarray(
        cv2.add(to_rgb(large), cv2.resize(lost, large.size), dtype=cv2.CV_8U), np.uint8
    )
