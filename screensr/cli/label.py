from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from screensr.cli.arguments import EngineOption, LanguageOption, NoBrowserOption, PortOption
from screensr.cli.console import printable, progress_bar, say
from screensr.core.errors import ScreensrError


def label(
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[VIDEO]...", help="Videos, screenshots or folders; or those in the file."
        ),
    ] = None,
    annotations: Annotated[Path, Option(help="New or existing.")] = Path("annotations.json"),
    auto: Annotated[bool, Option("--auto", help="Write OCR's proposals, with no browser.")] = False,
    frames: Annotated[int, Option(min=1, max=40, help="For each clip, with --auto.")] = 2,
    engine: EngineOption = "rapidocr",
    language: LanguageOption = None,
    port: PortOption = 0,
    no_browser: NoBrowserOption = False,
) -> None:
    """Mark and check readable text regions in the browser.

    \b
    screensr label talk.mp4 demo.mkv --annotations ann.json
    screensr label recordings/ --auto
    """
    from screensr.video.limits import check_file
    from screensr.web.labelling.api import labelling_api
    from screensr.web.labelling.assistant import OcrAssistant
    from screensr.web.labelling.automatic import label_automatically
    from screensr.web.labelling.clips import Clips
    from screensr.web.labelling.store import AnnotationStore
    from screensr.web.server import serve, show_address

    store, assistant = AnnotationStore(annotations), OcrAssistant(engine, language)
    clips = Clips(inputs or [], store)
    if not auto:
        for path in clips.paths:
            check_file(path)
        clips.open(0)
        say(f"Every change is saved to {annotations}. Press Ctrl-C to stop.")
        api = labelling_api(store, clips, assistant)
        serve("label", annotations, api, port, lambda url: show_address(url, not no_browser))
        return
    with progress_bar("Reading clips") as progress:
        added, failed = label_automatically(store, clips, assistant, frames, progress)
    if failed == len(clips.paths):
        raise Exit(1)
    if not annotations.exists():
        raise ScreensrError(f"{annotations}: not written, since no text was found")
    say(
        f"{added:,} regions proposed. Confirm them with: screensr label --annotations {annotations}"
    )
    print(printable(str(annotations)))
    if failed:
        raise Exit(1)
