"""What the app's page can ask of the server. It names jobs by id, and never gives a path."""

import json
import threading
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import cv2
from fastapi import APIRouter, Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from screensr.core.errors import ScreensrError, as_user_error
from screensr.inference.catalog import SHIPPED
from screensr.transcript.formats import FORMATS
from screensr.web.app.estimate import estimate_seconds
from screensr.web.app.library import Library
from screensr.web.app.preview import Preview
from screensr.web.app.queue import TaskQueue
from screensr.web.app.records import JobRecord
from screensr.web.app.settings import Settings, TaskKind
from screensr.web.app.text import text_api
from screensr.web.server import UPLOAD_PATH, bitmap_response

_OPEN_PREVIEWS = 2


def _command(job: JobRecord, kind: TaskKind, settings: Settings) -> str:
    """A browser does not say where a dropped file lies, so that goes by its name."""
    return settings.command(kind, job.source.name if job.is_copy else str(job.source))


def _described(job: JobRecord) -> dict[str, Any]:
    tasks = {
        kind: task.model_dump() | {"command": _command(job, kind, task.settings)}
        for kind, task in job.tasks.items()
    }
    fields = job.model_dump(include={"id", "fault", "settings"})
    return fields | {"name": job.source.name, "is_copy": job.is_copy, "tasks": tasks}


def _json(value: object) -> Response:
    """Unlike FastAPI's own, it takes file names that are not valid Unicode."""
    return Response(json.dumps(value), media_type="application/json")


def app_api(library: Library, queues: Mapping[TaskKind, TaskQueue]) -> APIRouter:
    api = APIRouter()
    previews: dict[str, Preview] = {}
    opening = threading.Lock()

    def preview_of(name: str) -> Preview:
        source = library.source(library.job(name))
        with opening:
            preview = previews.pop(name) if name in previews else Preview(source)
            previews[name] = preview
            if len(previews) > _OPEN_PREVIEWS:
                del previews[next(iter(previews))]
        return preview

    @api.get("/state")
    def state() -> Response:
        with library.lock:
            jobs = list(map(_described, library.jobs()))
        fixed = {"folder": str(library.folder), "models": SHIPPED, "formats": list(FORMATS)}
        return _json(fixed | {"jobs": jobs})

    @api.post(UPLOAD_PATH)
    async def upload(name: str, request: Request) -> str:
        try:
            copy = await library.receive(name, request.stream())
        except ClientDisconnect:
            return ""
        return (await run_in_threadpool(library.add, copy)).id

    @api.get("/jobs/{name}/thumbnail")
    def thumbnail(name: str) -> Response:
        with as_user_error("its thumbnail"):
            content = library.thumbnail(library.job(name)).read_bytes()
        return Response(content, media_type="image/jpeg")

    @api.get("/jobs/{name}/media")
    def media(name: str) -> dict[str, Any]:
        preview = preview_of(name)
        return preview.size._asdict() | {"duration": preview.duration, "still": preview.is_still}

    @api.post("/jobs/{name}/moment")
    def moment(
        name: str, time: Annotated[float, Body(ge=0, le=1e9)], step: Annotated[int, Body()] = 0
    ) -> dict[str, int | float]:
        """The frame that is `step` frames after the one on show at `time`."""
        preview = preview_of(name)
        number = min(max(preview.number_at(time) + step, 0), len(preview.index) - 1)
        return {"frame": number, "time": preview.time(number)}

    @api.post("/jobs/{name}/frames/{number}/{layer}")
    def picture(
        name: str, number: int, layer: Literal["before", "after", "doubt"], settings: Settings
    ) -> Response:
        preview = preview_of(name)
        if layer != "doubt":
            pixels = (preview.before if layer == "before" else preview.after)(number, settings)
            return bitmap_response(pixels)
        if (tint := preview.doubt(number, settings)) is None:
            raise ScreensrError(f"{settings.model} does not say where it is unsure")
        png = cv2.imencode(".png", cv2.cvtColor(tint, cv2.COLOR_RGBA2BGRA))[1]
        return Response(png.tobytes(), media_type="image/png")

    @api.post("/jobs/{name}/settings")
    def keep(name: str, settings: Settings) -> Response:
        """Keeps them for the job, and answers with what restoring would give."""
        job, preview = library.job(name), preview_of(name)
        size = preview.output_size(settings).rounded_up(1 if preview.is_still else 2)
        if settings != job.settings:
            job.settings = settings
            library.save(job)
        return _json(size._asdict() | {"command": _command(job, "restore", settings)})

    @api.post("/jobs/{name}/estimate")
    def estimate(name: str, settings: Settings) -> float:
        return estimate_seconds(preview_of(name), settings)

    @api.post("/jobs/{name}/tasks/{kind}")
    def start(
        name: str,
        kind: TaskKind,
        settings: Settings,
        seconds: Annotated[float | None, Body(ge=0, le=1e9)] = None,
    ) -> str:
        """Returns the job that took the task: a new one, rather than replace a restoration."""
        job, _ = library.job(name), settings.options()
        if kind == "read":
            settings = settings.for_reading()
        elif (earlier := job.tasks.get(kind)) and earlier.settings != settings:
            job.settings = earlier.settings
            library.save(job)
            job = library.add(job.source)
            job.settings = settings
        task = job.tasks.get(kind)
        if not task or task.settings != settings or task.state in ("cancelled", "failed"):
            queues[kind].submit(job, settings, seconds)
        return job.id

    @api.post("/jobs/{name}/tasks/{kind}/cancel")
    def cancel(name: str, kind: TaskKind) -> None:
        queues[kind].cancel(library.job(name))

    @api.post("/jobs/{name}/remove")
    def remove(name: str) -> None:
        job = library.job(name)
        for queue in queues.values():
            queue.cancel(job)
        with opening:
            if preview := previews.pop(name, None):
                preview.close()
        library.remove(job)

    @api.get("/jobs/{name}/result")
    def result(name: str) -> FileResponse:
        job = library.job(name)
        task = job.tasks.get("restore")
        path = library.folder_of(job, "restore") / (task.result if task else "")
        if not path.is_file():
            raise ScreensrError(f"{job.source.name}: has no result")
        return FileResponse(path, filename=path.name.encode(errors="replace").decode())

    api.include_router(text_api(library, preview_of))
    return api
