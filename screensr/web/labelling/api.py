"""What the labelling page can ask of the server, and the same work without a page."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from screensr.annotations.file import Region, relative_name
from screensr.core.errors import ScreensrError
from screensr.core.files import is_image
from screensr.core.frame import Box, Frame
from screensr.video.convert import to_rgb
from screensr.web.labelling import assistant
from screensr.web.labelling.assistant import OcrAssistant
from screensr.web.labelling.clips import Clips
from screensr.web.labelling.store import AnnotationStore, ConflictError, Regions

_SUGGESTIONS = 4

log = logging.getLogger(__name__)


class Change(BaseModel):
    before: Regions
    after: Regions


def _annotated_frames(store: AnnotationStore, clips: Clips, clip: int) -> list[int]:
    listed = store.clips().get(clips.open(clip).path)
    return sorted({region.frame for region in listed.regions}) if listed else []


def labelling_api(store: AnnotationStore, clips: Clips, helper: OcrAssistant) -> APIRouter:
    api, common = APIRouter(), Path(os.path.commonpath([path.parent for path in clips.paths]))

    def boxes_in(frame: Frame, regions: list[Region]) -> list[Box]:
        if not all(frame.box.holds(region.rectangle) for region in regions):
            raise ScreensrError("a box leaves the picture")
        return [region.rectangle for region in regions]

    @api.get("/state")
    def state(known: str | None = None) -> Response:
        """Only the revision, if it is the one `known`."""
        revision = store.read()[1]
        if revision == known:
            return JSONResponse({"revision": revision})
        listed = store.clips()
        described = [
            {
                "name": relative_name(path, common),
                "still": is_image(path),
                "regions": [r.model_dump(exclude_unset=True) for r in listed[path].regions]
                if path in listed
                else [],
            }
            for path in clips.paths
        ]
        return JSONResponse({"revision": revision, "file": store.path.name, "clips": described})

    @api.get("/clips/{clip}")
    def timing(clip: int) -> dict[str, float]:
        index = clips.open(clip).video.index
        return {"frames": len(index), "rate": float(index.rate)}

    @api.get("/clips/{clip}/suggestions")
    def suggestions(clip: int) -> list[int]:
        return clips.open(clip).suggest(_annotated_frames(store, clips, clip), _SUGGESTIONS)

    @api.get("/clips/{clip}/frames/{number}")
    def picture(clip: int, number: int) -> Response:
        """Uncompressed: on loopback that is several times quicker than PNG."""
        rgb = to_rgb(clips.open(clip).frame(number))
        bitmap = cv2.imencode(".bmp", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
        return Response(bitmap.tobytes(), media_type="image/bmp")

    @api.post("/clips/{clip}/frames/{number}/save")
    def save(clip: int, number: int, change: Change) -> Response:
        opened = clips.open(clip)
        if change.after:
            opened.video.check_number(number)
        try:
            store.replace(opened.path, opened.size, number, change.before, change.after)
        except ConflictError as conflict:
            return JSONResponse({"detail": "changed elsewhere", "regions": conflict.current}, 409)
        return JSONResponse({})

    @api.post("/clips/{clip}/frames/{number}/propose")
    def propose(clip: int, number: int, taken: list[Region]) -> Regions:
        return helper.propose(clips.open(clip).frame(number), [r.rectangle for r in taken])

    @api.post("/clips/{clip}/frames/{number}/read")
    def read(clip: int, number: int, regions: list[Region]) -> list[str]:
        frame = clips.open(clip).frame(number)
        return helper.read(frame, boxes_in(frame, regions))

    @api.post("/clips/{clip}/frames/{number}/check")
    def check(clip: int, number: int, regions: list[Region]) -> list[dict[str, Any]]:
        frame = clips.open(clip).frame(number)
        boxes_in(frame, regions)
        return helper.check(frame, regions)

    @api.post("/clips/{clip}/frames/{number}/split")
    def split(clip: int, number: int, region: Region) -> Regions:
        frame = clips.open(clip).frame(number)
        boxes_in(frame, [region])
        return [{"box": box, "text": text} for box, text in assistant.split(frame, region)]

    @api.post("/clips/{clip}/frames/{number}/unchanged-since/{other}")
    def unchanged(clip: int, number: int, other: int, regions: list[Region]) -> list[bool]:
        before, after = (clips.open(clip).frame(n) for n in (other, number))
        return assistant.unchanged(before, after, boxes_in(after, regions))

    return api


def label_automatically(
    store: AnnotationStore,
    clips: Clips,
    helper: OcrAssistant,
    frames: int,
    progress: Callable[[int, int], None],
) -> int:
    """Bring each clip up to `frames` annotated frames. Returns how many regions were added."""
    added = 0
    for clip in range(len(clips.paths)):
        progress(clip, len(clips.paths))
        opened, taken = clips.open(clip), _annotated_frames(store, clips, clip)
        wanted = frames - len(taken)
        for number in sorted(opened.suggest(taken, wanted, only_novel=False)) if wanted > 0 else ():
            if regions := helper.propose(opened.frame(number), []):
                try:
                    store.replace(opened.path, opened.size, number, [], regions)
                except ConflictError:
                    continue  # Someone has just annotated this very frame.
                added += len(regions)
        if not _annotated_frames(store, clips, clip):
            log.warning(f"{opened.path}: OCR finds no text that it can read")
    return added
