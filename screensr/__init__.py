"""Enlarge small, compressed screen recordings so that their text reads again."""

from importlib import import_module
from typing import TYPE_CHECKING

from screensr.core.errors import ScreensrError

if TYPE_CHECKING:
    from screensr.correction.settings import TextCorrection
    from screensr.inference.upscaler import Upscaler
    from screensr.jobs.job import upscale_video

__all__ = ["ScreensrError", "TextCorrection", "Upscaler", "upscale_video"]

# Imported on first use, so that the command line starts without NumPy, PyAV or ONNX Runtime.
_HOMES = {
    "TextCorrection": "screensr.correction.settings",
    "Upscaler": "screensr.inference.upscaler",
    "upscale_video": "screensr.jobs.job",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'screensr' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
