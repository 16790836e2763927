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
    if correction is None:
        return open_engine(engine, language, threads), None
    # The corrector's own RapidOCR remembers what it saw, so no line goes through it twice.
    other = (
        None if (engine, language) == ("rapidocr", None) else open_engine(engine, language, threads)
    )
    corrector = correction.open(device, threads)
    return other or corrector.ocr, corrector.correct
