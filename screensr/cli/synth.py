import itertools
from pathlib import Path
from typing import Annotated

from typer import Option

from screensr.cli.arguments import OverwriteOption, parse_size
from screensr.cli.console import printable, progress_bar
from screensr.core.errors import ScreensrError

_SMALLEST_SIDE = 120
_APPS = "prose, code, terminal, spreadsheet, menus, map, photos, table, slide"


def synth(
    output: Annotated[Path, Option("-o", "--output", help="A folder.")],
    clips: Annotated[int, Option(min=1, max=100_000, help="How many.")] = 4,
    frames: Annotated[int, Option(min=1, max=10**6, help="In each; 1 gives PNG stills.")] = 90,
    size: Annotated[str, Option(metavar="WxH", help="Both even.")] = "1920x1080",
    seed: Annotated[int, Option(min=0, help="The same seed gives the same clips.")] = 0,
    apps: Annotated[list[str] | None, Option("--app", help=f"Only these: {_APPS}.")] = None,
    script: Annotated[
        str | None,
        Option(help="Not English: accented, cyrillic, greek, chinese, japanese or korean."),
    ] = None,
    installed_fonts: Annotated[
        bool, Option("--installed-fonts", help="More variety, but then results vary by machine.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Render desktops, with annotations.json holding their exact text.

    \b
    screensr synth -o bench/
    screensr synth -o sheets/ --clips 20 --frames 1 --app spreadsheet --installed-fonts
    """
    from screensr.annotations.file import Annotations, save_annotations
    from screensr.core.files import check_target
    from screensr.core.frame import Size
    from screensr.synth.apps import APPS, DEFAULT_APPS
    from screensr.synth.clips import clip_name, render_clip
    from screensr.synth.desktop import Desktop
    from screensr.synth.fonts import font_book
    from screensr.synth.languages import SCRIPTS
    from screensr.video.limits import check_size

    screen = Size(*parse_size(size))
    check_size("--size", screen)
    if min(screen) < _SMALLEST_SIDE or screen != screen.even():
        raise ScreensrError(f"--size {screen}: sides must be even, and at least {_SMALLEST_SIDE}")
    if unknown := set(apps or ()) - set(APPS):
        raise ScreensrError(f"--app {min(unknown)}: choose from {', '.join(APPS)}")
    if script and script not in SCRIPTS:
        raise ScreensrError(f"--script {script}: choose from {', '.join(SCRIPTS)}")
    writing = SCRIPTS[script] if script else None
    if writing and not all(font_book(installed_fonts, writing.probe).values()):
        raise ScreensrError(f"--script {script}: needs Noto Sans CJK, and --installed-fonts")
    paths = [output / clip_name(number, screen, frames) for number in range(clips)]
    listing = output / "annotations.json"
    for path in [*paths, listing]:
        check_target(path, overwrite)
    done, rendered = itertools.count(1), []
    with progress_bar("Rendering", "fps") as progress:
        for number, path in enumerate(paths):
            desktop = Desktop(
                seed << 32 | number,
                screen,
                installed_fonts,
                apps=apps or DEFAULT_APPS,
                script=writing,
            )
            rendered.append(
                render_clip(desktop, path, frames, lambda: progress(next(done), clips * frames))
            )
    save_annotations(listing, Annotations(version=1, clips=rendered))
    print(printable(str(listing)))
