"""The OCR engines. A new one is one file here and one line in the table."""

from typing import TYPE_CHECKING

from screensr.core.choices import Device
from screensr.core.errors import ScreensrError
from screensr.core.lazy import LazyTable
from screensr.core.machine import cores

if TYPE_CHECKING:
    from collections.abc import Callable

    from screensr.ocr.engine import Ocr

ENGINES: LazyTable[Callable[[str | None, int, Device], Ocr]] = LazyTable(
    {
        "rapidocr": ".rapid:RapidOcr",
        "tesseract": ".tesseract:Tesseract",
        "easyocr": ".easy:EasyOcr",
    },
    __name__,
)


def open_engine(
    name: str, language: str | None = None, threads: int | None = None, device: Device = "auto"
) -> Ocr:
    """`language` is in the engine's own codes; the default is English."""
    if name not in ENGINES:
        raise ScreensrError(f"engine {name}: choose from {', '.join(ENGINES)}")
    return ENGINES[name](language, threads or cores(), device)
