"""A stand-in for the network, so that the change tracker can be tested on many frames."""

import cv2
import numpy as np
import pytest

from screensr import Upscaler
from screensr.inference.spec import NetworkSpec
from screensr.networks.card import Card


class Sharpener:
    """An engine of the shipped models' shape that sharpens, and counts the pixels it is given."""

    card = Card(scale=1, context=12, frames=1, parameters=0, macs_per_pixel=0, stride=3)
    on_gpu = has_doubt = has_gain = False
    is_for_text = True
    pixels = 0

    def run(self, tile):
        self.pixels += tile.size // 3
        sharp = cv2.addWeighted(tile, 2, cv2.GaussianBlur(tile, (9, 9), 1.5), -1, 0)
        return sharp[..., 0].copy(), *cv2.split(np.ascontiguousarray(sharp[::2, ::2]))[1:]

    def engine_for(self, factor):
        return self

    def upscaler(self, **options):
        engine = self

        class Spec(NetworkSpec):
            def load(self, device="auto"):
                return engine

        return Upscaler(Spec("sharpener", (), None), **options)

    def promise(self, gain):
        """Give it a gain predictor that says the same of every cell."""
        self.has_gain = True
        self.gain = lambda luma: np.full(luma[::12, ::12].shape, gain, np.float32)


@pytest.fixture
def sharpener():
    return Sharpener()
