from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import OverwriteOption, parse_size
from screensr.cli.console import printable, say
from screensr.core.choices import FormatName


def convert(
    inputs: Annotated[list[Path], Argument(metavar="IN...", help="Annotation files or folders.")],
    output: Annotated[
        Path, Option("-o", "--output", help="A file; for other tools' formats, a folder.")
    ],
    to: Annotated[
        FormatName | None, Option(help="[default: csv for a .csv, else screensr]")
    ] = None,
    source_format: Annotated[
        FormatName | None, Option("--from", help="[default: detected]")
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
    from screensr.annotations.conversion import export_annotations, import_annotations
    from screensr.annotations.file import save_annotations
    from screensr.annotations.formats import FOLDER_WRITERS, spreadsheet
    from screensr.core.files import check_target
    from screensr.core.frame import Size

    to = to or ("csv" if output.suffix.lower() == ".csv" else "screensr")
    folder = output if to in FOLDER_WRITERS else output.parent
    default_size = Size(*parse_size(size)) if size else None
    annotations = import_annotations(inputs, folder, source_format, default_size, media)
    if to in FOLDER_WRITERS:
        export_annotations(annotations, folder, to, overwrite)
    else:
        check_target(output, overwrite, inputs)
        (spreadsheet.write if to == "csv" else save_annotations)(output, annotations)
    regions = sum(len(clip.regions) for clip in annotations.clips)
    say(f"{regions:,} regions in {len(annotations.clips):,} clips.")
    print(printable(str(output)))
