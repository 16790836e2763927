"""Options that several commands share, and the parsers of their values."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from screensr.core.choices import LANGUAGE_MODEL, Device, ProtocolName
from screensr.core.errors import ScreensrError
from screensr.ocr.engines import ENGINES

if TYPE_CHECKING:
    from screensr.correction.settings import TextCorrection

MODEL_METAVAR = "NAME|FILE"
MODEL_HELP = "See `screensr models`; or a model's file; or your own package.module:name."
ModelOption = Annotated[str, typer.Option(metavar=MODEL_METAVAR, help=MODEL_HELP)]
DeviceOption = Annotated[Device, typer.Option(help="auto takes a CUDA device if there is one.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace existing results.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
RayOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster.")
]
EngineOption = Annotated[str, typer.Option(metavar="|".join(ENGINES), help="The OCR engine.")]
LanguageOption = Annotated[
    str | None,
    typer.Option(help="In the engine's own codes, such as de or deu. [default: English]"),
]
ProtocolOption = Annotated[ProtocolName, typer.Option(help="A challenge and its track.")]
QpOption = Annotated[
    list[int] | None,
    typer.Option("--qp", min=0, max=51, help="In place of the protocol's; repeat for several."),
]
FoldersArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[DIR]...", help="Each holds one method's outputs, and names it."),
]
ModelsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="NAME|FILE",
        help="Run the protocol with it; repeatable. [default without DIR: lanczos and the shipped]",
    ),
]
AnnotationsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The source clips and their text.")
]
ReferencesOption = Annotated[
    list[Path] | None,
    typer.Option("--reference", help="Source clips or a folder, without text; repeatable."),
]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]
CorrectOption = Annotated[
    bool, typer.Option("--correct-text", help="Mend misread words with a language model.")
]
LanguageModelOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help=f"For --correct-text. [default: {LANGUAGE_MODEL}]"),
]
WordsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="For --correct-text: names and jargon.")
]


def parse_correction(
    wanted: bool, language_model: str | None, words: Path | None, model: str = "lanczos"
) -> TextCorrection | None:
    from screensr.correction.settings import TextCorrection, read_words
    from screensr.inference.upscaler import correction_for

    if correction_for(model, wanted):
        return TextCorrection(language_model or LANGUAGE_MODEL, read_words(words) if words else ())
    if language_model or words:
        raise ScreensrError("--language-model and --words need --correct-text")
    return None


def parse_size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise typer.BadParameter(f"{text!r} is not a size such as 1920x1080")
    return int(found[1]), int(found[2])


def parse_box(text: str) -> tuple[int, int, int, int]:
    if not (found := re.fullmatch(r"\s*,".join([r"\s*(\d{1,9})"] * 4), text.strip())):
        raise typer.BadParameter(f"{text!r} is not LEFT,TOP,RIGHT,BOTTOM, such as 0,0,640,360")
    left, top, right, bottom = map(int, found.groups())
    return left, top, right, bottom


def parse_bitrate(text: str) -> float:
    """Bits a second."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([km]?)(?:bps|bit/s)?", text.strip().lower())
    if not found:
        raise typer.BadParameter(f"{text!r} is not a bit rate such as 800k or 2M")
    return float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2]]


def parse_time(text: str) -> float:
    if found := re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)", text.strip()):
        parts = reversed(found[0].split(":"))
        if math.isfinite(seconds := sum(float(part) * 60**n for n, part in enumerate(parts))):
            return float(seconds)
    raise typer.BadParameter(f"{text!r} is not a time such as 90, 1:30 or 0:01:30.5")
