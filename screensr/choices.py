"""The fixed sets of names that options take. The command line lists them without heavy imports."""

from typing import Literal

Device = Literal["auto", "cpu", "cuda"]
Codec = Literal["h264", "h265", "vp9", "av1"]
Speed = Literal["fastest", "fast", "slow"]
PipeFormat = Literal["nut", "mpegts", "matroska"]
