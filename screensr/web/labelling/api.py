"""What the labelling page can ask of the server."""

import json
from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Response

from screensr.annotations.file import relative_name
from screensr.core.errors import ScreensrError
from screensr.core.files import is_image
from screensr.core.frame import Box, Frame
from screensr.video.convert import to_rgb
from screensr.web.labelling.assistant import Check, OcrAssistant, split_region, unchanged_boxes
from screensr.web.labelling.clips import Clips
from screensr.web.labelling.edits import RegionValue
from screensr.web.labelling.store import AnnotationStore
from screensr.web.labelling.sync import SyncRequest, synchronise
from screensr.web.server import bitmap_response

_SUGGESTIONS = 4


def _boxes_in(frame: Frame, regions: Sequence[RegionValue]) -> list[Box]:
    boxes = [Box(*region.box) for region in regions]
    if not all(box.area and frame.box.holds(box) for box in boxes):
        raise ScreensrError("a box leaves the picture")
    return boxes


def labelling_api(store: AnnotationStore, clips: Clips, assistant: OcrAssistant) -> APIRouter:
    """A clip's number is its place in the list that `/project` gives."""
    api = APIRouter()

    @api.get("/project")
    def project() -> Response:
        listed = [
            {"name": relative_name(path, store.path.parent), "still": is_image(path)}
            for path in clips.paths
        ]
        described = {"file": store.path.name, "path": str(store.path.resolve()), "clips": listed}
        return Response(json.dumps(described), media_type="application/json")

    @api.post("/sync")
    def sync(request: SyncRequest) -> Response:
        answer = synchronise(store, clips, request)
        return Response(json.dumps(answer), media_type="application/json")

    @api.get("/clips/{clip}")
    def timing(clip: int) -> dict[str, float]:
        index = clips.open(clip).video.index
        return {"frames": len(index), "rate": float(index.rate)}

    @api.get("/clips/{clip}/suggestions")
    def suggestions(clip: int) -> list[int]:
        return clips.open(clip).suggest(clips.annotated_frames(clip), _SUGGESTIONS)

    @api.get("/clips/{clip}/frames/{number}")
    def picture(clip: int, number: int) -> Response:
        return bitmap_response(to_rgb(clips.open(clip).frame(number)))

    @api.post("/clips/{clip}/frames/{number}/propose")
    def propose(clip: int, number: int, taken: list[RegionValue]) -> list[RegionValue]:
        frame = clips.open(clip).frame(number)
        return assistant.propose(frame, _boxes_in(frame, taken))

    @api.post("/clips/{clip}/frames/{number}/read")
    def read(clip: int, number: int, regions: list[RegionValue]) -> list[str]:
        frame = clips.open(clip).frame(number)
        return assistant.read(frame, _boxes_in(frame, regions))

    @api.post("/clips/{clip}/frames/{number}/check")
    def check(clip: int, number: int, regions: list[RegionValue]) -> list[Check]:
        frame = clips.open(clip).frame(number)
        return assistant.check(frame, _boxes_in(frame, regions), [r.text for r in regions])

    @api.post("/clips/{clip}/frames/{number}/split")
    def split(clip: int, number: int, region: RegionValue) -> list[dict[str, Any]]:
        frame = clips.open(clip).frame(number)
        parts = split_region(frame, _boxes_in(frame, [region])[0], region.text)
        return [{"box": box, "text": text} for box, text in parts]

    @api.post("/clips/{clip}/frames/{number}/unchanged-since/{other}")
    def unchanged(clip: int, number: int, other: int, regions: list[RegionValue]) -> list[bool]:
        before, after = (clips.open(clip).frame(n) for n in (other, number))
        return unchanged_boxes(before, after, _boxes_in(after, regions))

    return api
