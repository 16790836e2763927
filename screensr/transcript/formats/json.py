"""JSON, which `Transcript.load` opens again."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from screensr.transcript.model import Transcript


def as_object(transcripts: Sequence[Transcript], several: bool) -> dict[str, Any]:
    objects = [transcript.model_dump() for transcript in transcripts]
    return {"transcripts": objects} if several else objects[0]


def write(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    text = json.dumps(as_object(transcripts, len(transcripts) > 1), ensure_ascii=False)
    path.write_text(f"{text}\n", "utf-8", errors="replace")
