"""Enlarge small, compressed screen recordings so that their text reads again."""

from importlib import import_module
from typing import TYPE_CHECKING

from screensr.errors import ScreensrError

if TYPE_CHECKING:
    from screensr.pipeline.job import upscale_video
    from screensr.runtime.upscaler import Upscaler
    from screensr.text.correction.settings import TextCorrection

__all__ = ["ScreensrError", "TextCorrection", "Upscaler", "upscale_video"]

# Imported on first use, so that the command line starts without NumPy, PyAV or ONNX Runtime.
_HOMES = {
    "TextCorrection": "screensr.text.correction.settings",
    "Upscaler": "screensr.runtime.upscaler",
    "upscale_video": "screensr.pipeline.job",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'screensr' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
