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
        ("LiberationSansNarrow-Regular", "LiberationSansNarrow-Bold", 1),
        ("Oxygen-Sans", "Oxygen-Sans-Bold", 1),
        ("selawk", "selawksb", 8),
        ("Ubuntu-Regular", "Ubuntu-Bold", 1),
        ("SourceSans3-Regular", "SourceSans3-Bold", 1),
        ("IbmPlexSans-Regular", "IbmPlexSans-Bold", 1),
        ("FiraSans-Regular", "FiraSans-Bold", 1),
        ("OpenSans-Italic", "OpenSans-BoldItalic", 1),
        ("FreeSans", "FreeSansBold", 1),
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
        ("NotoSansMono-Regular", "NotoSansMono-Bold", 1),
        ("CascadiaCode-Regular", "CascadiaCode-Bold", 2),
        ("UbuntuMono-Regular", "UbuntuMono-Bold", 2),
        ("RobotoMono-Regular", "RobotoMono-Bold", 1),
        ("SourceCodePro-Regular", "SourceCodePro-Bold", 1),
        ("mononoki-Regular", "mononoki-Bold", 1),
        ("consola", "consolab", 6),
    ],
}
# For Chinese, Japanese and Korean, of any kind.
_WIDE_FAMILIES = [
    ("NotoSansCJK-Regular", "NotoSansCJK-Bold", 3),
    ("wqy-microhei", "wqy-microhei", 2),
    ("ipagp", "ipagp", 1),
    ("VL-PGothic-Regular", "VL-PGothic-Regular", 1),
    ("NanumGothic", "NanumGothicBold", 1),
    ("NanumBarunGothic", "NanumBarunGothicBold", 1),
    ("msyh", "msyhbd", 3),
    ("malgun", "malgunbd", 3),
]


@dataclass(frozen=True)
class Family:
    regular: Path
    bold: Path


FontBook = dict[Kind, list[Family]]
"""The families of each kind, repeated in proportion to how often they are drawn."""


@cache
def font_files(installed: bool) -> dict[str, Path]:
    import matplotlib
    from matplotlib import font_manager

    paths = sorted(Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVu*.ttf"))
    if installed:
        found = font_manager.findSystemFonts() + font_manager.findSystemFonts("/usr/share/wine")
        paths = sorted(map(Path, found)) + paths
    return {path.stem.lower(): path for path in paths}


def has_glyphs(font: Path, characters: str) -> bool:
    from matplotlib.ft2font import FT2Font

    face = FT2Font(str(font))
    return all(face.get_char_index(ord(character)) for character in characters)


@cache
def font_book(installed: bool, characters: str = "") -> FontBook:
    """DejaVu, which comes with Matplotlib, and optionally the known families on this machine.

    Only those that have all of `characters`, so a kind's list may be empty.
    """
    files = font_files(installed)

    def usable(families: list[tuple[str, str, int]]) -> list[Family]:
        return [
            Family(path, files.get(bold.lower(), path))
            for regular, bold, weight in families
            if (path := files.get(regular.lower()))
            and (not characters or has_glyphs(path, characters))
            for _ in range(weight)
        ]

    return {kind: usable(listed) or usable(_WIDE_FAMILIES) for kind, listed in _FAMILIES.items()}
