"""An OCR engine, with whatever corrects its readings."""

from screensr.core.choices import Device
from screensr.correction.screen import Correct
from screensr.correction.settings import TextCorrection
from screensr.ocr.engine import Ocr
from screensr.ocr.engines import open_engine


def open_reader(
    engine: str,
    language: str | None,
    correction: TextCorrection | None,
    device: Device,
    threads: int | None = None,
) -> tuple[Ocr, Correct | None]:
    ocr = open_engine(engine, language, threads)
    return ocr, correction.open(device, threads).correct if correction else None
