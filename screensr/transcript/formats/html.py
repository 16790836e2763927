"""One self-contained page of the slides and their text, with a search box."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from screensr.transcript.formats.jpeg import jpeg
from screensr.transcript.layout import lay_out
from screensr.transcript.lines import clock
from screensr.transcript.model import Transcript


def _sections(transcripts: Sequence[Transcript], marks: bool) -> Iterator[dict[str, object]]:
    for transcript in transcripts:
        for slide, picture in transcript.pictures():
            yield {
                "source": transcript.name if len(transcripts) > 1 else "",
                "time": "" if transcript.still else clock(slide.time),
                "title": slide.title,
                "picture": base64.b64encode(jpeg(picture)).decode(),
                "width": transcript.width,
                "height": transcript.height,
                "blocks": lay_out(transcript.at(slide.frame_time), marks),
            }


def write(transcripts: Sequence[Transcript], path: Path, marks: bool) -> None:
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    title = ", ".join(transcript.name for transcript in transcripts)
    page = templates.get_template("page.html")
    page.stream(title=title, sections=_sections(transcripts, marks)).dump(
        str(path), "utf-8", "replace"
    )
