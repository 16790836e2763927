"""The app's jobs and guards, through its API."""

import threading
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from helpers import ffmpeg, pictures, screen

from screensr.jobs.job import Job
from screensr.video.convert import to_rgb
from screensr.web.app.api import app_api
from screensr.web.app.library import Library
from screensr.web.app.queue import TaskQueue
from screensr.web.server import build_app


@contextmanager
def running_app():
    library = Library(Path("kept"))
    with ExitStack() as stack:
        kinds = ("restore", "read")
        queues = {kind: stack.enter_context(closing(TaskQueue(library, kind))) for kind in kinds}
        app = build_app("app", app_api(library, queues), "token", 1)
        yield TestClient(app, "http://127.0.0.1:1/api", headers={"X-Token": "token"})


def upload(client, name, content=None):
    content = Path(name).read_bytes() if content is None else content
    return client.post("uploads", params={"name": name}, content=content).json()


def restore(client, job, **settings):
    return client.post(f"jobs/{job}/tasks/restore", json={"settings": settings}).json()


def jobs(client):
    return {job["id"]: job for job in client.get("state").json()["jobs"]}


def finished(client, job):
    while (task := jobs(client)[job]["tasks"]["restore"])["state"] in ("queued", "running"):
        time.sleep(0.02)
    return task


def test_a_job_resumes_after_a_cancel_and_after_a_restart(monkeypatch):
    ffmpeg("-f lavfi -i nullsrc=size=24x16:rate=1:duration=60,geq=20+3*N:128:128", "long.mp4")
    run, begun_at, reached = Job.run, [], threading.Event()

    def run_for_a_while(job, progress):
        """Stays on its 20th frame until it is stopped."""
        seen = []

        def stalling(done, total):
            if not seen:
                begun_at.append(done)
            seen.append(progress(done, total))
            while len(seen) == 20 and len(begun_at) < 3:
                reached.set()
                progress(done, total)
                time.sleep(0.01)

        return run(job, stalling)

    monkeypatch.setattr(Job, "run", run_for_a_while)
    with running_app() as client:
        job = restore(client, upload(client, "long.mp4"))
        assert reached.wait(60)
        assert jobs(client)[job]["tasks"]["restore"]["progress"] == pytest.approx(19 / 60)
        client.post(f"jobs/{job}/tasks/restore/cancel")
        assert finished(client, job)["state"] == "cancelled"
        reached.clear()
        assert restore(client, job) == job
        assert reached.wait(60)
    with running_app() as client:
        assert finished(client, job)["state"] == "done"
        Path("out.mp4").write_bytes(client.get(f"jobs/{job}/result").content)
    assert begun_at == [0, 15, 30]
    assert pictures("out.mp4")[:, 0, 0] == pytest.approx(pictures("long.mp4")[:, 0, 0], abs=3)


def test_the_queue_goes_on_after_a_failure_and_a_copy_goes_with_its_last_job():
    ffmpeg("-f lavfi -i testsrc2=size=32x24:rate=2:duration=1", "a.mp4")
    with running_app() as client:
        bad = restore(client, upload(client, "a.mp4"), start=5)
        good = restore(client, bad, end=0.5)
        assert finished(client, bad)["message"].startswith("a.mp4: it ends at 1.00 s")
        assert finished(client, good)["command"] == "screensr upscale a.mp4 --model fast --end 0.5"
        assert finished(client, good)["state"] == "done"
        for job, copies in ((bad, 1), (good, 0)):
            client.post(f"jobs/{job}/remove")
            assert len([*Path("kept").glob("copies/*/a.mp4")]) == copies


def test_the_preview_is_what_the_job_writes_and_shows_doubt():
    cv2.imwrite("small.png", to_rgb(screen(qp=37)[1])[:48, :96, ::-1])
    ffmpeg("-i small.png -pix_fmt yuv420p -qp 0", "a.mp4")
    with running_app() as client:
        job = restore(client, upload(client, "a.mp4"), lossless=True)
        assert finished(client, job)["state"] == "done"
        Path("out.mp4").write_bytes(client.get(f"jobs/{job}/result").content)
        before, after, doubt = (
            cv2.imdecode(np.frombuffer(answer.content, np.uint8), cv2.IMREAD_UNCHANGED)
            for layer in ("before", "after", "doubt")
            for answer in [client.post(f"jobs/{job}/frames/0/{layer}", json={})]
        )
    [written] = pictures("out.mp4", pixel_format="bgr24")
    assert cv2.PSNR(after, written) > 42 > cv2.PSNR(before, written)
    assert doubt.shape == (48, 96, 4)
    assert 0 < (doubt[..., 3] > 0).mean() < 0.8


def test_a_page_reaches_no_file_that_it_was_not_given(clip):
    Path("mine.py").write_text("open('imported', 'w')")
    with running_app() as client:
        playlist = upload(client, "list.mp4", f"ffconcat version 1.0\nfile {clip.absolute()}\n")
        assert "not a video" in jobs(client)[playlist]["fault"]
        large = upload(
            client, "../../../" + "é" * 300 + ".mp4", clip.read_bytes() + bytes(33 << 20)
        )
        assert jobs(client)[large]["fault"] == ""
        assert [path.parent.parent for path in Path().rglob("*é.mp4")] == [Path("kept/copies")]
        for model in ("mine:Model", str(clip.absolute())):
            answer = client.post(f"jobs/{large}/frames/0/after", json={"model": model})
            assert answer.status_code == 422
        for path in ("jobs/..%2F../result", f"jobs/{large}/result", f"jobs/{large}/transcript/py"):
            assert client.get(path).status_code in (400, 404)
        assert client.post("uploads?name=a", headers={"X-Token": ""}).status_code == 403
    assert not Path("imported").exists()
