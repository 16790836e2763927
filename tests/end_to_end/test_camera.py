"""The shipped model for camera video, on a photograph that it was not trained on."""

import cv2
import numpy as np
import pytest
import skimage.data

from screensr import Upscaler
from screensr.benchmark.degradation import Degradation, h265
from screensr.networks.weights import WEIGHTS
from screensr.video.convert import from_rgb, resize


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_it_gains_on_lanczos(scale):
    truth = from_rgb(np.ascontiguousarray(skimage.data.coffee()[:288, 120:480]))
    [small] = Degradation(h265(22), scale).apply([resize(truth, truth.size)])
    camera, lanczos = (
        cv2.PSNR(Upscaler(model, scale=scale).push(small).y, truth.y)
        for model in ("camera", "lanczos")
    )
    assert camera > lanczos + 0.3


def test_it_is_under_a_megabyte():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.glob("camera*")) < 10**6
