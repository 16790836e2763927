"""A web server that only this user's browser can use."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from screensr.core.errors import ScreensrError, as_user_error

_STATIC = Path(__file__).parent / "static"
_LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 32 << 20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


def build_app(page: str, api: APIRouter, token: str, port: int) -> FastAPI:
    """Everything needs the token but the page's own scripts and styles, which hold nothing."""
    app = FastAPI(openapi_url=None)
    hosts = {f"{_LOOPBACK}:{port}", f"localhost:{port}"}

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        headers = request.headers
        given = headers.get("x-token") or request.query_params.get("token", "")
        is_public = request.scope["path"].startswith("/static/")
        own_origin = f"http://{headers.get('host')}"
        if headers.get("host") not in hosts or headers.get("origin", own_origin) != own_origin:
            response = _refusal(403, "requests from other sites are refused")
        elif not is_public and not secrets.compare_digest(given.encode(), token.encode()):
            response = _refusal(403, "open the address that the command printed, with its token")
        elif int(headers.get("content-length", 0)) > _LARGEST_REQUEST:
            response = _refusal(413, "the request is too large")
        else:
            response = await handle(request)
        response.headers.update(_HEADERS)
        return response

    app.add_exception_handler(ScreensrError, lambda _, error: _refusal(400, str(error)))
    app.add_api_route("/", lambda: FileResponse(_STATIC / page / "index.html"))
    app.include_router(api, prefix="/api")
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


def serve(page: str, api: APIRouter, port: int, open_browser: bool) -> None:
    """Print the address, and serve until interrupted. Port 0 takes a free one."""
    with as_user_error(f"port {port}"):
        listener = socket.create_server((_LOOPBACK, port))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    url = f"http://{_LOOPBACK}:{port}/?token={token}"
    app = build_app(page, api, token, port)
    print(url, flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    config = uvicorn.Config(
        app, log_level="critical", ws="none", lifespan="off", timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
