"""Enlarge small, compressed screen recordings so that their text reads again."""

from typing import TYPE_CHECKING

from screensr.core.errors import Cancelled, ScreensrError
from screensr.core.lazy import LazyTable

if TYPE_CHECKING:
    from screensr.correction.settings import TextCorrection
    from screensr.inference.upscaler import Upscaler
    from screensr.jobs.job import Job, upscale_video
    from screensr.jobs.options import Options

__all__ = [
    "Cancelled",
    "Job",
    "Options",
    "ScreensrError",
    "TextCorrection",
    "Upscaler",
    "upscale_video",
]

# Imported on first use, so that the command line starts without NumPy, PyAV or ONNX Runtime.
_PUBLIC = LazyTable[object](
    {
        "Job": ".jobs.job:Job",
        "Options": ".jobs.options:Options",
        "TextCorrection": ".correction.settings:TextCorrection",
        "Upscaler": ".inference.upscaler:Upscaler",
        "upscale_video": ".jobs.job:upscale_video",
    },
    __name__,
)


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'screensr' has no attribute {name!r}")
    return _PUBLIC[name]
