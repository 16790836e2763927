"""Other tools' annotation formats. A new one is one file here and one line in the table."""

from typing import TYPE_CHECKING

from screensr.core.lazy import LazyTable

if TYPE_CHECKING:
    from screensr.annotations.formats.picture import Format

FORMATS: LazyTable[Format] = LazyTable(
    {
        "labelme": ".labelme",
        "icdar": ".icdar",
        "ppocrlabel": ".ppocrlabel",
        "coco": ".coco",
        "labelstudio": ".labelstudio",
    },
    __name__,
)
FORMAT_NAMES = ("screensr", "csv", *FORMATS)
"""With this project's own two, which annotate clips and are one file each."""
