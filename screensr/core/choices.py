"""The fixed sets of names that options take. The command line lists them without heavy imports."""

from typing import Literal

Device = Literal["auto", "cpu", "cuda"]
Codec = Literal["h264", "h265", "vp9", "av1"]
Speed = Literal["fastest", "fast", "slow"]
ProtocolName = Literal["icme-1", "icme-2", "icme-3", "icip-x2", "icip-x4", "everyday"]
EngineName = Literal["rapidocr", "tesseract", "easyocr"]
AppName = Literal["prose", "code", "terminal", "spreadsheet", "menus", "map", "photos"]
PipeFormat = Literal["nut", "mpegts", "matroska"]

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
