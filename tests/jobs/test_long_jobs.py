"""Segments: resuming, several processes and a cluster."""

import os
import random
import signal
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
    picture = "-f lavfi -i testsrc2=size=48x32:rate=10:duration=240"
    beep = "-f lavfi -i aevalsrc=if(gt(t\\,238)\\,0.8*sin(2000*t)\\,0):duration=240:s=8000"
    uneven = "-vf select=gt(mod(n\\,7)\\,1)*not(between(t\\,50\\,90)) -fps_mode vfr"
    ffmpeg(f"{picture} {beep} {uneven} -g 90 -preset veryfast -pix_fmt yuv420p", path)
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
        screensr.upscale_video(**job, progress=interrupt_at(700))
    assert not Path("out.mp4").exists()
    assert all(times(part)[-1] < 15 for part in Path("out.mp4.parts").glob("*.mp4"))
    seen = []
    screensr.upscale_video(**job, resume=True, progress=lambda done, _: seen.append(done))
    assert 700 - 150 < seen[0] <= 700
    assert_complete("out.mp4", long)


def test_unfinished_work_is_neither_dropped_nor_mixed(cli, long):
    Path("in.mp4").write_bytes(long[0].read_bytes())
    with pytest.raises(KeyboardInterrupt):
        screensr.upscale_video("in.mp4", model="lanczos", progress=interrupt_at(300))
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


def wait_for_a_segment(process):
    known = set(Path().glob("*.parts/[0-9]*"))
    while process.poll() is None and set(Path().glob("*.parts/[0-9]*")) <= known:
        time.sleep(0.002)


def test_kills_at_random_moments_resume_to_the_same_output(long):
    chance, command = random.Random(0), [*SCREENSR, "upscale", long[0], "-o", "out.mp4", *EXACT]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_for_a_segment(process)
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 130
    assert message == "screensr: interrupted; run the same command with --resume to continue\n"
    while not Path("out.mp4").exists():
        with subprocess.Popen([*command, "--resume"]) as process:
            wait_for_a_segment(process)
            time.sleep(chance.uniform(0, 0.15))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
    subprocess.run([*command, "--resume"], check=True)  # The kill may have come after the end.
    assert_complete("out.mp4", long)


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
