"""The guards that every page shares."""

import mimetypes
import stat
from urllib.parse import urlsplit

import httpx
import platformdirs
from fastapi import APIRouter
from fastapi.testclient import TestClient

from screensr.web.server import build_app


def test_only_this_users_browser_is_served(server, clip):
    url, other = server("label", clip)[1], server("label", clip, "--annotations", "other.json")[1]
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    secret = platformdirs.user_state_path("screensr") / "secret"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    with httpx.Client(base_url=f"http://{parts.netloc}", trust_env=False) as client:
        frame = "/api/clips/0/frames/0"
        assert client.get(f"{frame}?{parts.query}").status_code == 200
        for query in ("", "token=x", "token=é", urlsplit(other).query):
            for path in ("/", frame, "/api/project"):
                assert client.get(f"{path}?{query}").status_code == 403
        for header in (
            {"Host": "other.example"},
            {"Origin": "http://other.example"},
            {"Origin": "null"},
        ):
            assert client.get(f"{frame}?{parts.query}", headers=header).status_code == 403
        for path in ("/static/%2e%2e/server.py", "/in.mp4", "/api/clips/-1/frames/0", f"{frame}99"):
            assert client.get(f"{path}?{parts.query}").status_code in (400, 404)
        refusal = client.get("/", headers={"Accept": "text/html"})
        assert refusal.text == "screensr: open the address that the command printed."


def test_scripts_keep_their_type_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    client = TestClient(build_app("label", APIRouter(), "token", 1), "http://127.0.0.1:1")
    script = client.get("/static/shared/viewer.js")
    assert script.headers["content-type"].startswith("text/javascript")
