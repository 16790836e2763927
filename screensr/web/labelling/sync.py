"""One exchange with a page: it sends its unsaved edits, and gets what has changed in the file."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from screensr.annotations.file import Region
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Size
from screensr.web.labelling.clips import Clips
from screensr.web.labelling.edits import Edit, RegionValue, apply_edit
from screensr.web.labelling.store import AnnotationStore, Frames


class SyncRequest(BaseModel):
    revision: str | None = None
    """Of the file as the page last got it."""
    edits: list[Edit] = []
    restore: bool = False
    """Write the file again even with no edits, after it was moved or deleted."""


def synchronise(store: AnnotationStore, clips: Clips, request: SyncRequest) -> dict[str, Any]:
    """The answer's `frames` are all of the file's if `whole`, and otherwise the edited ones.

    `refused` gives the reason for each edit that was not made, by its place in the request.
    """
    edited: dict[int, set[int]] = {}
    for edit in request.edits:
        edited.setdefault(edit.clip, set()).add(edit.frame)
    with store.writing() if edited or request.restore else store.reading():
        whole = request.revision != store.revision
        frames = {clip: store.frames(clips.path(clip), only) for clip, only in edited.items()}
        changes: dict[Path, tuple[Size, Frames]] = {}
        refused: dict[int, str] = {}
        for number, edit in enumerate(request.edits):
            video, before = clips.path(edit.clip), frames[edit.clip][edit.frame]
            try:
                size = (store.clip(video) or clips.open(edit.clip)).size
                frames[edit.clip][edit.frame] = after = _checked(before, edit, size)
            except ScreensrError as error:
                refused[number] = str(error)
                continue
            if after is not before:
                changes.setdefault(video, (size, {}))[1][edit.frame] = after
        if changes or request.restore:
            store.save(changes)
        if whole:
            frames = {clip: store.frames(video) for clip, video in enumerate(clips.paths)}
        return {
            "revision": store.revision,
            "missing": store.is_missing,
            "refused": refused,
            "whole": whole,
            "frames": [
                {"clip": clip, "frame": frame, "regions": _described(regions)}
                for clip in frames
                for frame, regions in frames[clip].items()
            ],
        }


def _checked(regions: dict[str, Region], edit: Edit, size: Size) -> dict[str, Region]:
    if edit.value and not Box.at(0, 0, size).holds(Box(*edit.value.box)):
        raise ScreensrError("its box leaves the picture")
    try:
        after = apply_edit(regions, edit)
    except ValueError, TypeError:
        raise ScreensrError("an annotation file cannot hold it") from None
    if after is None:
        raise ScreensrError("it was changed in another browser or program")
    return after


def _described(regions: dict[str, Region]) -> list[dict[str, Any]]:
    return [{"id": name, **RegionValue.of(region).model_dump()} for name, region in regions.items()]
