"""Other tools' annotation formats. A new one is one file here and a line in each table."""

from collections.abc import Callable, Iterator
from pathlib import Path

from screensr.annotations.formats import coco, icdar, labelme, labelstudio, ppocrlabel, spreadsheet
from screensr.annotations.formats.picture import Picture

READERS: dict[str, Callable[[Path], Iterator[Picture]]] = {
    "labelme": labelme.read,
    "icdar": icdar.read,
    "ppocrlabel": ppocrlabel.read,
    "coco": coco.read,
    "labelstudio": labelstudio.read,
    "csv": spreadsheet.read,
}
FOLDER_WRITERS: dict[str, Callable[[list[Picture]], dict[str, str]]] = {
    "labelme": labelme.write,
    "icdar": icdar.write,
    "ppocrlabel": ppocrlabel.write,
    "coco": coco.write,
    "labelstudio": labelstudio.write,
}
"""Each gives the names and the contents of the files that go beside the pictures."""
