"""Restore blurry screen recordings so that their text reads again."""

from typing import TYPE_CHECKING

from screensr.core.errors import Cancelled, ScreensrError
from screensr.core.lazy import LazyTable

if TYPE_CHECKING:
    from screensr.benchmark.results import Results
    from screensr.benchmark.run import cer, evaluate
    from screensr.correction.settings import TextCorrection
    from screensr.inference.upscaler import Upscaler
    from screensr.jobs.job import Job, upscale_video
    from screensr.jobs.options import Options
    from screensr.transcript.model import Transcript
    from screensr.transcript.run import transcribe

__all__ = [
    "Cancelled",
    "Job",
    "Options",
    "Results",
    "ScreensrError",
    "TextCorrection",
    "Transcript",
    "Upscaler",
    "cer",
    "evaluate",
    "transcribe",
    "upscale_video",
]

# Imported on first use, so that the command line starts without NumPy, PyAV or ONNX Runtime.
_PUBLIC = LazyTable[object](
    {
        "Job": ".jobs.job:Job",
        "Options": ".jobs.options:Options",
        "Results": ".benchmark.results:Results",
        "TextCorrection": ".correction.settings:TextCorrection",
        "Transcript": ".transcript.model:Transcript",
        "Upscaler": ".inference.upscaler:Upscaler",
        "cer": ".benchmark.run:cer",
        "evaluate": ".benchmark.run:evaluate",
        "transcribe": ".transcript.run:transcribe",
        "upscale_video": ".jobs.job:upscale_video",
    },
    __name__,
)


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'screensr' has no attribute {name!r}")
    return _PUBLIC[name]
