from screensr.ocr.lines import Correct as Correct
