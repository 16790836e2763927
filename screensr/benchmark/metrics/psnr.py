"""PSNR of luma, plain and weighted for the sphere."""

import math

import cv2
import numpy as np

from screensr.benchmark.metrics.base import FrameMean, Metric
from screensr.core.frame import Frame
from screensr.core.sphere import sphere_weights

_IDENTICAL = 100.0


def _decibels(squared_error: float) -> float:
    return min(10 * math.log10(255**2 / squared_error), _IDENTICAL) if squared_error else _IDENTICAL


def psnr(reference: Frame, distorted: Frame) -> float:
    return _decibels(cv2.norm(reference.y, distorted.y, cv2.NORM_L2SQR) / reference.y.size)


def ws_psnr(reference: Frame, distorted: Frame) -> float:
    rows = np.square(cv2.absdiff(reference.y, distorted.y), dtype=np.float32).mean(1, np.float64)
    return _decibels(float(np.average(rows, weights=sphere_weights(len(rows)))))


PSNR = Metric(
    "PSNR", "Of luma, in dB. Higher is better.", lambda scoring: FrameMean(psnr, scoring.every), 2
)
WS_PSNR = Metric(
    "WS-PSNR",
    "PSNR weighted by area on the sphere, in dB. Higher is better.",
    lambda scoring: FrameMean(ws_psnr, scoring.every),
    3,
)
