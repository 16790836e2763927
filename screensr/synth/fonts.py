"""The typefaces that desktops are drawn in."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

Kind = Literal["sans", "serif", "mono"]

# File names, without suffix, of the regular and bold faces of families that are common on screens
# or resemble those that are; and how often each is drawn.
_FAMILIES: dict[Kind, list[tuple[str, str, int]]] = {
    "sans": [
        ("DejaVuSans", "DejaVuSans-Bold", 2),
        ("OpenSans-Regular", "OpenSans-Semibold", 4),
        ("NotoSans-Regular", "NotoSans-Bold", 2),
        ("LiberationSans-Regular", "LiberationSans-Bold", 4),
        ("NimbusSans-Regular", "NimbusSans-Bold", 1),
        ("Carlito-Regular", "Carlito-Bold", 4),
        ("Inter-Regular", "Inter-SemiBold", 3),
        ("Roboto-Regular", "Roboto-Medium", 3),
        ("Lato-Regular", "Lato-Bold", 1),
        ("Cantarell-Regular", "Cantarell-Bold", 1),
        ("ClearSans-Regular", "ClearSans-Bold", 1),
        ("tahoma", "tahomabd", 2),
        ("segoeui", "segoeuib", 6),
        ("calibri", "calibrib", 4),
        ("arial", "arialbd", 4),
        ("Verdana", "Verdana Bold", 1),
    ],
    "serif": [
        ("DejaVuSerif", "DejaVuSerif-Bold", 1),
        ("LiberationSerif-Regular", "LiberationSerif-Bold", 3),
        ("Caladea-Regular", "Caladea-Bold", 1),
        ("NotoSerif-Regular", "NotoSerif-Bold", 1),
        ("times", "timesbd", 3),
        ("Georgia", "Georgia Bold", 1),
    ],
    "mono": [
        ("DejaVuSansMono", "DejaVuSansMono-Bold", 4),
        ("LiberationMono-Regular", "LiberationMono-Bold", 3),
        ("Inconsolata", "Inconsolata", 3),
        ("Hack-Regular", "Hack-Bold", 1),
        ("JetBrainsMono-Regular", "JetBrainsMono-Bold", 2),
        ("FiraCode-Regular", "FiraCode-Bold", 1),
        ("NimbusMonoPS-Regular", "NimbusMonoPS-Bold", 1),
        ("consola", "consolab", 6),
    ],
}


@dataclass(frozen=True)
class Family:
    regular: Path
    bold: Path


FontBook = dict[Kind, list[Family]]
"""The families of each kind, repeated in proportion to how often they are drawn."""


@cache
def font_book(installed: bool) -> FontBook:
    """DejaVu, which comes with Matplotlib, and optionally the known families on this machine."""
    import matplotlib
    from matplotlib import font_manager

    paths = sorted(Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVu*.ttf"))
    if installed:
        found = font_manager.findSystemFonts() + font_manager.findSystemFonts("/usr/share/wine")
        paths = sorted(map(Path, found)) + paths
    files = {path.stem.lower(): path for path in paths}
    return {
        kind: [
            Family(files[regular.lower()], files.get(bold.lower(), files[regular.lower()]))
            for regular, bold, weight in families
            if regular.lower() in files
            for _ in range(weight)
        ]
        for kind, families in _FAMILIES.items()
    }
