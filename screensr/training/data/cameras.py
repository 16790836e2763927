"""Camera tiles laid over a screen, which a restoring network must learn to leave alone."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.synth.apps import picture
from screensr.synth.words import Words
from screensr.video.convert import from_rgb

_MOST_NOISE = 5
_LARGEST_PHOTOGRAPH = (1024, 1024)


@lru_cache(maxsize=64)
def _photograph(path: Path) -> Image.Image:
    with Image.open(path) as image:
        image.thumbnail(_LARGEST_PHOTOGRAPH)
        return image.convert("RGB")


def _scene(size: Size, photographs: Sequence[Path], random: Random) -> Pixels:
    if not photographs:
        return np.asarray(picture(size, Words(random)))
    image = _photograph(random.choice(photographs))
    zoom = min(image.width / size.width, image.height / size.height) * random.uniform(0.3, 0.99)
    width, height = size.width * zoom, size.height * zoom
    left, top = random.uniform(0, image.width - width), random.uniform(0, image.height - height)
    scene = np.asarray(image.resize(size, box=(left, top, left + width, top + height)))
    contrast = cv2.convertScaleAbs(
        scene, alpha=random.uniform(0.8, 1.5), beta=random.randint(0, 20)
    )
    return np.asarray(contrast, np.uint8)


def with_cameras(
    frames: list[Frame], photographs: Sequence[Path], random: Random
) -> tuple[list[Frame], list[Box]]:
    """The 4:4:4 frames with one or two tiles, whose noise is new in each, and the tiles' places."""
    frames = [frame.with_planes(plane.copy() for plane in frame.planes) for frame in frames]
    noise, boxes = np.random.default_rng(random.getrandbits(32)), []
    for _ in range(random.randint(1, 2)):
        whole = frames[0].size
        size = Size(
            *(min(side, max(32, round(side * random.uniform(0.15, 0.5)))) for side in whole)
        )
        corner = (random.randint(0, side - part) for side, part in zip(whole, size, strict=True))
        boxes.append(Box.at(next(corner), next(corner), size))
        planes = from_rgb(_scene(size, photographs, random)).planes
        strength = random.choice([0, random.uniform(0, _MOST_NOISE)])
        for frame in frames:
            for target, plane in zip(frame.planes, planes, strict=True):
                grain = strength * noise.standard_normal(plane.shape, np.float32)
                target[boxes[-1].slices] = np.rint(plane + grain).clip(16, 235)
    return frames, boxes
