"""A web server that only this user's browser can use."""

import hmac
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import cv2
import platformdirs
import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import exclusive
from screensr.core.frame import Pixels

STATIC = Path(__file__).parent / "static"
UPLOAD_PATH = "/uploads"
"""The one route whose body may have any size, because it streams to disk."""

_LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 32_000)  # Below those that systems give to outgoing connections.
_PORTS_TRIED = 20
_LARGEST_REQUEST = 32 << 20
# Python takes these from the registry on Windows, where .js is often text/plain.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; media-src blob:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def bitmap_response(rgb: Pixels) -> Response:
    """An H×W×3 picture, uncompressed: on loopback that is several times quicker than PNG."""
    bitmap = cv2.imencode(".bmp", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
    return Response(bitmap.tobytes(), media_type="image/bmp")


def _refusal(request: Request, status: int, message: str) -> Response:
    """JSON for a page's script, and a sentence for a person."""
    if "text/html" in request.headers.get("accept", ""):
        return PlainTextResponse(f"screensr: {message}.", status)
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)


def build_app(page: str, api: APIRouter, token: str, port: int) -> FastAPI:
    """Everything needs the token but the pages' own scripts and styles, which hold nothing."""
    app = FastAPI(openapi_url=None)
    hosts = {f"{_LOOPBACK}:{port}", f"localhost:{port}"}
    files = {path.relative_to(STATIC).as_posix(): path for path in STATIC.glob("*/*")}

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        headers, path = request.headers, request.scope["path"]
        given = headers.get("x-token") or request.query_params.get("token", "")
        has_token = secrets.compare_digest(given.encode(), token.encode())
        own_origin = f"http://{headers.get('host')}"
        if headers.get("host") not in hosts or headers.get("origin", own_origin) != own_origin:
            response = _refusal(request, 403, "requests from other sites are refused")
        elif not has_token and not path.startswith("/static/"):
            response = _refusal(request, 403, "open the address that the command printed")
        elif (
            int(headers.get("content-length", 0)) > _LARGEST_REQUEST
            and path != f"/api{UPLOAD_PATH}"
        ):
            response = _refusal(request, 413, "the request is too large")
        else:
            response = await handle(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/static/{name:path}")
    async def static(request: Request, name: str) -> Response:
        if name not in files:
            return _refusal(request, 404, "there is no such file")
        return FileResponse(files[name], media_type=_MEDIA_TYPES.get(files[name].suffix))

    @app.get("/")
    async def index(request: Request) -> Response:
        return await static(request, f"{page}/index.html")

    app.add_exception_handler(ScreensrError, lambda asked, error: _refusal(asked, 400, str(error)))
    app.include_router(api, prefix="/api")
    return app


def _user_secret() -> bytes:
    """Random, kept between runs, and readable by this user alone. A new one if it cannot be."""
    secret = secrets.token_bytes(32)
    path = platformdirs.user_state_path("screensr") / "secret"
    with suppress(OSError, ScreensrError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with exclusive(path):
            path.touch(0o600)
            if len(kept := path.read_bytes()) == len(secret):
                return kept
            path.write_bytes(secret)
    return secret


def _listen(port: int, choice: int) -> socket.socket:
    """On `port`, or if that is 0 on the first free one of those that `choice` picks."""
    for attempt in range(0 if port else _PORTS_TRIED):
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, _PORTS[(choice + attempt) % len(_PORTS)]))
    with as_user_error(f"port {port}"):
        return socket.create_server((_LOOPBACK, port))


def show_address(url: str, open_browser: bool) -> None:
    print(url, flush=True)
    if open_browser:  # On a thread, since a text browser does not return.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def serve(
    page: str, subject: Path, api: APIRouter, port: int, on_ready: Callable[[str], None]
) -> None:
    """Serve `static/PAGE/index.html` until interrupted. `on_ready` gets its address.

    The token, and the port if `port` is 0, follow from `subject`, the file that the page works on.
    An open tab therefore goes on after a restart, and a new one finds what the browser has kept.
    """
    digest = hmac.digest(_user_secret(), os.fsencode(f"{page} {subject.resolve()}"), "sha256")
    listener = _listen(port, int.from_bytes(digest[:4]))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], digest[8:].hex()
    app = build_app(page, api, token, port)
    on_ready(f"http://{_LOOPBACK}:{port}/?token={token}")
    config = uvicorn.Config(
        app, log_level="critical", ws="none", lifespan="off", timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
