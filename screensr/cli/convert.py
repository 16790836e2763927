from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.annotations.formats import FORMAT_NAMES
from screensr.cli.arguments import OverwriteOption, parse_size
from screensr.cli.console import printable, say

_FORMAT = "|".join(FORMAT_NAMES)


def convert(
    inputs: Annotated[list[Path], Argument(metavar="IN...", help="Annotation files or folders.")],
    output: Annotated[
        Path, Option("-o", "--output", help="A file; for other tools' formats, a folder.")
    ],
    to: Annotated[
        str | None, Option(metavar=_FORMAT, help="[default: csv for a .csv, else screensr]")
    ] = None,
    source_format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help="[default: detected]")
    ] = None,
    media: Annotated[Path | None, Option(help="The clips' folder, if not the input's.")] = None,
    size: Annotated[
        str | None,
        Option(metavar="WxH", help="For pictures that are missing and have none stated."),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Convert annotations from and to other tools' formats.

    \b
    screensr convert Label.txt -o ann.json
    screensr convert ann.json -o for-labelme/ --to labelme
    """
    from screensr.annotations.conversion import convert_annotations
    from screensr.core.frame import Size

    default_size = Size(*parse_size(size)) if size else None
    annotations = convert_annotations(
        inputs, output, to, source_format, default_size, media, overwrite
    )
    regions = sum(len(clip.regions) for clip in annotations.clips)
    say(f"{regions:,} regions in {len(annotations.clips):,} clips.")
    print(printable(str(output)))
