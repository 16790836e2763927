"""Enlarging a single picture."""

from pathlib import Path

import cv2
import numpy as np

from screensr.core.errors import ScreensrError
from screensr.core.files import IMAGE_SUFFIXES, is_image
from screensr.core.frame import Box
from screensr.correction.log import Log, replace_log
from screensr.jobs.options import Options
from screensr.video.convert import from_rgb, to_rgb
from screensr.video.excerpt import cropped
from screensr.video.images import Screenshot, read_image, write_image


def upscale_picture(source: Path, target: Path, options: Options) -> None:
    if not is_image(target):
        suffixes = ", ".join(sorted(IMAGE_SUFFIXES))
        raise ScreensrError(f"{target}: a picture's name must end in one of {suffixes}")
    if options.lossless and target.suffix.lower() in (".jpg", ".jpeg"):
        raise ScreensrError(f"{target}: JPEG is never lossless; write a .png or .webp")
    screenshot = read_image(source)
    small = cropped(from_rgb(screenshot.rgb), options.crop, source)
    size = options.geometry.output_size(small.size, source, picture=True)
    changes = Log()
    [large] = changes.watch([options.upscaler(size, options.sphere(None)).push(small)])
    alpha = screenshot.alpha
    if alpha is not None:
        alpha = np.asarray(
            cv2.resize(alpha[Box(*options.crop or small.box).slices], size), np.uint8
        )
    write_image(target, Screenshot(to_rgb(large), alpha, screenshot.icc_profile), options.lossless)
    replace_log(target, changes if options.correction else None)
