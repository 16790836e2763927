"""Segments: resuming, several processes and a cluster."""

import itertools
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import SCREENSR, beep_time, ffmpeg, pictures, times

import screensr
from screensr.jobs.workers import Workers

EXACT = ["--model", "lanczos", "--lossless"]


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """Four minutes at an uneven rate, one gap longer than a segment, and a beep near the end."""
    path = tmp_path_factory.mktemp("long") / "long.mp4"
    picture = "-f lavfi -i testsrc2=size=48x32:rate=3:duration=240"
    beep = "-f lavfi -i aevalsrc=if(gt(t\\,238)\\,0.8*sin(2000*t)\\,0):duration=240:s=8000"
    uneven = "-vf select=gt(mod(n\\,7)\\,1)*not(between(t\\,50\\,90)) -fps_mode vfr"
    ffmpeg(f"{picture} {beep} {uneven} -g 27 -preset veryfast -pix_fmt yuv420p", path)
    expected = screensr.upscale_video(path, model="lanczos", lossless=True)
    return path, pictures(expected)


def assert_complete(path, long):
    source, expected = long
    assert times(path) == pytest.approx(times(source), abs=1e-3)
    assert np.array_equal(pictures(path), expected)
    assert beep_time(path) == pytest.approx(238, abs=0.03)
    assert not Path(f"{path}.parts").exists()


def interrupt_at(frame):
    def progress(done, _):
        if done >= frame:
            raise KeyboardInterrupt

    return progress


def test_segments_are_short_and_resuming_does_only_the_rest(long):
    job = {"source": long[0], "target": "out.mp4", "model": "lanczos", "lossless": True}
    with pytest.raises(KeyboardInterrupt):
        screensr.upscale_video(**job, progress=interrupt_at(210))
    assert not Path("out.mp4").exists()
    assert all(times(part)[-1] < 15 for part in Path("out.mp4.parts").glob("*.mp4"))
    seen = []
    screensr.upscale_video(**job, resume=True, progress=lambda done, _: seen.append(done))
    assert 210 - 45 < seen[0] <= 210
    assert_complete("out.mp4", long)


def test_unfinished_work_is_neither_dropped_nor_mixed(cli, long):
    Path("in.mp4").write_bytes(long[0].read_bytes())
    with pytest.raises(KeyboardInterrupt):
        screensr.upscale_video("in.mp4", model="lanczos", progress=interrupt_at(90))
    parts = sorted(Path("in_upscaled.mp4.parts").glob("*.mp4"))
    command = ["upscale", "in.mp4", "--model", "lanczos"]
    cli(*command, ok=False).refused("--resume")
    cli(*command, "--overwrite", ok=False).refused("--resume")
    cli(*command, "--resume", "--scale", 2, ok=False).refused("--scale has changed")
    Path("in.mp4").write_bytes(long[0].read_bytes().replace(b"x264", b"y264"))
    cli(*command, "--resume", ok=False).refused("input has changed")
    assert sorted(Path("in_upscaled.mp4.parts").glob("*.mp4")) == parts != []


@pytest.mark.parametrize("target", ["out.mp4", "out.mkv"])
def test_resuming_knows_its_own_finished_work(cli, clip, target):
    cli("upscale", clip, "-o", target, *EXACT)
    assert "already finished" in cli("upscale", clip, "-o", target, *EXACT, "--resume").err
    cli("upscale", clip, "-o", target, "--resume", ok=False).refused("already exists")


def test_two_runs_never_share_an_output(cli, long):
    def second_run(done, _):
        if done == 1:
            cli("upscale", long[0], "-o", "out.mp4", "--resume", ok=False).refused("another")

    screensr.upscale_video(long[0], "out.mp4", model="lanczos", end=1, progress=second_run)


def test_resuming_leaves_another_jobs_work_alone(long):
    job = {"source": long[0], "target": "out.mp4", "model": "lanczos", "end": 40}
    screensr.upscale_video(**job, scale=2)
    with pytest.raises(KeyboardInterrupt):
        screensr.upscale_video(**job, overwrite=True, progress=interrupt_at(60))
    parts = sorted(Path("out.mp4.parts").glob("*.mp4"))
    screensr.upscale_video(**job, scale=2.0, resume=True)
    assert sorted(Path("out.mp4.parts").glob("*.mp4")) == parts != []
    screensr.Job(long[0], "out.mp4").discard()
    assert os.listdir() == ["out.mp4"]


@pytest.mark.parametrize("removed", range(4))
def test_a_kill_while_tidying_up_leaves_nothing_after_a_resume(long, monkeypatch, removed):
    class Killed(BaseException):
        pass

    def unlink(path, missing_ok=False):
        if Path("out.mp4").exists() and not path.name.startswith(".") and next(calls) >= removed:
            raise Killed
        real(path, missing_ok)

    job = {"source": long[0], "target": "out.mp4", "model": "lanczos", "end": 20, "scale": 1}
    real, calls = Path.unlink, itertools.count()
    with monkeypatch.context() as killing, pytest.raises(Killed):
        killing.setattr(Path, "unlink", unlink)
        screensr.upscale_video(**job)
    shutil.copytree("out.mp4.parts", "unlocked")  # A real kill would release the lock.
    shutil.rmtree("out.mp4.parts")
    os.rename("unlocked", "out.mp4.parts")
    screensr.upscale_video(**job, resume=True)
    assert os.listdir() == ["out.mp4"]


@pytest.mark.parametrize("in_place", [False, True])
def test_an_input_that_changes_is_never_mixed_with_its_successor(long, in_place):
    def change(done, _):
        if done == 45:
            if not in_place:
                Path("in.mp4").unlink()
            ffmpeg(
                "-f lavfi -i color=blue:48x32:r=1:d=240 -f lavfi -i anullsrc=r=8000 -t 240 in.mp4"
            )

    shutil.copy(long[0], "in.mp4")
    job = {"source": "in.mp4", "target": "out.mp4", "model": "lanczos", "lossless": True}
    if in_place:
        with pytest.raises(screensr.ScreensrError, match="it changed while"):
            screensr.upscale_video(**job, progress=change)
        shutil.copy(long[0], "in.mp4")
    screensr.upscale_video(**job, resume=True, progress=None if in_place else change)
    assert_complete("out.mp4", long)


@pytest.mark.parametrize("processes", [1, 2])
def test_another_thread_cancels(long, processes):
    options = screensr.Options(model="lanczos", lossless=True)
    job = screensr.Job(long[0], "out.mp4", options, workers=Workers(processes))

    def progress(done, _):
        if done >= 45:
            canceller = threading.Thread(target=job.cancel)
            canceller.start()
            canceller.join()

    with pytest.raises(screensr.Cancelled):
        job.run(progress)
    assert os.listdir() == ["out.mp4.parts"]
    assert list(Path("out.mp4.parts").glob("0*.mp4"))


def counting_model():
    """Its output depends on every earlier frame."""
    numbers = itertools.count()
    return lambda rgb: np.full_like(rgb.repeat(2, 0).repeat(2, 1), next(numbers))


@pytest.mark.parametrize("model", ["fast", counting_model])
def test_a_resumed_model_gives_the_very_same_frames(model):
    fading = (
        "testsrc2=24x24:r=1/5:d=30,loop=6:1,trim=end_frame=6,geq=lum='p(X,Y)+N/2':cb=128:cr=128"
    )
    ffmpeg("-f lavfi -i", fading, *"-qp 0 -pix_fmt yuv420p in.mp4".split())
    job = {"source": "in.mp4", "model": model, "lossless": True, "scale": 2}
    screensr.upscale_video(**job, target="whole.mp4")
    with pytest.raises(KeyboardInterrupt):
        screensr.upscale_video(**job, target="out.mp4", progress=interrupt_at(4))
    screensr.upscale_video(**job, target="out.mp4", resume=True)
    assert np.array_equal(pictures("out.mp4"), pictures("whole.mp4"))


def test_several_processes(cli, long):
    cli("upscale", long[0], "-o", "out.mp4", *EXACT, "--processes", 2)
    assert_complete("out.mp4", long)


def test_a_cluster_survives_a_dying_worker_and_scores_clips(cli, long, bench):
    import psutil

    def kill_a_busy_worker():
        while not killed and not Path("out.mp4").exists():
            for worker in psutil.Process().children(True) if any(Path().glob("*.parts/0*")) else []:
                with suppress(psutil.Error):
                    if "ray::run_task" in "".join(worker.cmdline()):
                        worker.kill()
                        killed.append(worker.pid)
            time.sleep(0.01)

    killed = []
    try:
        assert Workers(ray="local").slots() >= 1
        assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
        for process in psutil.Process().children(True):
            with suppress(psutil.Error):
                assert "dashboard.py" not in " ".join(process.cmdline())
                assert all(c.laddr.ip.endswith("127.0.0.1") for c in process.net_connections())
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        cli("upscale", long[0], "-o", "out.mp4", *EXACT, "--ray", "local")
        assert killed
        assert_complete("out.mp4", long)
        command = ["cer", "--annotations", bench / "annotations.json", "--json", "--qp", 22]
        command += ["--model", "lanczos", "--engine", "tesseract"]
        assert cli(*command, "--ray", "local").json == cli(*command).json
        address = sys.modules["ray"].get_runtime_context().gcs_address
        stranger = subprocess.run(
            [*SCREENSR, "upscale", long[0], "-o", "b.mp4", "--ray", address],
            env=os.environ | {"RAY_AUTH_TOKEN": "wrong"},
            capture_output=True,
            text=True,
        )
        assert stranger.stderr.endswith("needs the cluster's ~/.ray/auth_token\n")
    finally:
        sys.modules["ray"].shutdown()
