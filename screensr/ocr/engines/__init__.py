"""The OCR engines. A new one is one file here and one line in the table."""

from importlib import import_module

from screensr.core.machine import cores
from screensr.ocr.engine import Ocr

ENGINES = {
    "rapidocr": ("rapid", "RapidOcr"),
    "tesseract": ("tesseract", "Tesseract"),
    "easyocr": ("easy", "EasyOcr"),
}


def open_engine(name: str, language: str | None = None, threads: int | None = None) -> Ocr:
    """`language` is in the engine's own codes; the default is English."""
    module, engine = ENGINES[name]
    ocr: Ocr = getattr(import_module(f"{__name__}.{module}"), engine)(language, threads or cores())
    return ocr
