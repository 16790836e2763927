import itertools
from pathlib import Path
from typing import Annotated, get_args

from typer import Option

from screensr.cli.arguments import OverwriteOption, parse_size
from screensr.cli.console import printable, progress_bar
from screensr.core.choices import AppName
from screensr.core.errors import ScreensrError

_SMALLEST_SIDE = 120


def synth(
    output: Annotated[Path, Option("-o", "--output", help="A folder.")],
    clips: Annotated[int, Option(min=1, max=100_000, help="How many.")] = 4,
    frames: Annotated[int, Option(min=1, max=10**6, help="In each; 1 gives PNG stills.")] = 90,
    size: Annotated[str, Option(metavar="WxH", help="Both even.")] = "1920x1080",
    seed: Annotated[int, Option(min=0, help="The same seed gives the same clips.")] = 0,
    apps: Annotated[
        list[str] | None, Option("--app", help=f"Only these: {', '.join(get_args(AppName))}.")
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
    from screensr.synth.apps import APPS
    from screensr.synth.clips import clip_name, render_clip
    from screensr.synth.desktop import Desktop
    from screensr.video.limits import check_size

    screen = Size(*parse_size(size))
    check_size("--size", screen)
    if min(screen) < _SMALLEST_SIDE or screen != screen.even():
        raise ScreensrError(f"--size {screen}: sides must be even, and at least {_SMALLEST_SIDE}")
    if unknown := set(apps or ()) - set(APPS):
        raise ScreensrError(f"--app {min(unknown)}: choose from {', '.join(APPS)}")
    paths = [output / clip_name(number, screen, frames) for number in range(clips)]
    listing = output / "annotations.json"
    for path in [*paths, listing]:
        check_target(path, overwrite)
    done, rendered = itertools.count(1), []
    with progress_bar("Rendering", "fps") as progress:
        for number, path in enumerate(paths):
            desktop = Desktop(seed << 32 | number, screen, installed_fonts, apps=apps or list(APPS))
            rendered.append(
                render_clip(desktop, path, frames, lambda: progress(next(done), clips * frames))
            )
    save_annotations(listing, Annotations(version=1, clips=rendered))
    print(printable(str(listing)))
