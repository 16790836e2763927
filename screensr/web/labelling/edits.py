"""Edits to single regions. They can be sent again, and they overwrite nobody else's work."""

import hashlib
import itertools
import json
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from screensr.annotations.file import Origin, Region

ID_KEY = "screensr_id"


class RegionValue(BaseModel):
    """What a page holds of a region."""

    box: tuple[int, int, int, int]
    text: str
    origin: Origin | None = None
    extra: str = "{}"
    """Unknown keys, as JSON text, because JavaScript would round a 64-bit number."""

    @classmethod
    def of(cls, region: Region) -> Self:
        extra = {key: value for key, value in (region.model_extra or {}).items() if key != ID_KEY}
        return cls(box=region.box, text=region.text, origin=region.origin, extra=json.dumps(extra))

    def on_frame(self, frame: int) -> Region:
        fields = self.model_dump(exclude={"extra"}, exclude_none=True)
        return Region.model_validate({**dict(json.loads(self.extra)), "frame": frame, **fields})


class Edit(BaseModel):
    """Gives a region a new value. None stands for a region that does not exist."""

    clip: int
    frame: int
    id: str
    known: list[RegionValue | None]
    """Every value that the page has seen or sent. Any other is someone else's edit."""
    value: RegionValue | None
    follows: str | None = None
    """Where a new region goes: after this one, or else first."""


def identify(regions: Iterable[Region]) -> dict[str, Region]:
    """One frame's regions by id, in order. One with no id gets one from what it holds."""
    identified: dict[str, Region] = {}
    for region in regions:
        stated = (region.model_extra or {}).get(ID_KEY)
        if not isinstance(stated, str):
            content = json.dumps([region.box, region.text])
            stated = hashlib.blake2b(content.encode(), digest_size=4).hexdigest()
        names = itertools.chain([stated], (f"{stated}-{n}" for n in itertools.count(2)))
        identified[next(name for name in names if name not in identified)] = region
    return identified


def apply_edit(regions: dict[str, Region], edit: Edit) -> dict[str, Region] | None:
    """One frame's regions after the edit, or None if someone else has changed that region."""
    current = RegionValue.of(regions[edit.id]) if edit.id in regions else None
    if current == edit.value:
        return regions
    if current not in edit.known:
        return None
    if edit.value is None:
        return {name: region for name, region in regions.items() if name != edit.id}
    if current is not None:
        return regions | {edit.id: edit.value.on_frame(edit.frame)}
    items = list(regions.items())
    places = {None: 0} | {name: number for number, name in enumerate(regions, 1)}
    items.insert(places.get(edit.follows, len(items)), (edit.id, edit.value.on_frame(edit.frame)))
    return dict(items)


def with_ids(regions: dict[str, Region]) -> list[Region]:
    """As they are stored, so that each keeps its id when it or its neighbours change."""
    return [region.model_copy(update={ID_KEY: name}) for name, region in regions.items()]
