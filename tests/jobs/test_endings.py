"""Jobs that are ended at random moments, by each signal and by a full disk, lose nothing."""

import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import numpy as np
import psutil
import pytest
from helpers import SCREENSR, beep_time, ffmpeg, pictures, times

import screensr

SEED = os.environ.get("SCREENSR_ENDINGS_SEED", "0")
ENDINGS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "full disk"]
EXACT = {"model": "lanczos", "lossless": True, "scale": 2}
FLAGS = ["--model", "lanczos", "--lossless", "--scale", "2"]
RATE = 5


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """One minute with a beep near the end, and its enlarged frames."""
    path = tmp_path_factory.mktemp("recording") / "in.mkv"
    picture = f"-f lavfi -i testsrc2=size=48x32:rate={RATE}:duration=60"
    beep = "-f lavfi -i aevalsrc=if(gt(t\\,58)\\,0.8*sin(2000*t)\\,0):duration=60:s=8000"
    ffmpeg(f"{picture} {beep} -g 40 -bf 0 -pix_fmt yuv420p -c:a aac", path)
    return path, pictures(screensr.upscale_video(path, **EXACT))


@contextmanager
def running(*arguments, room=None):
    """The command in a session of its own, of which no process may stay behind."""

    def prepare():
        # A test run that a shell started in the background, or under nohup, ignores these.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        if room:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [*SCREENSR, "upscale", *map(str, arguments), *FLAGS]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, **pipes, preexec_fn=prepare, start_new_session=True) as process:
        try:
            yield process
            process.wait(60)
        finally:
            process.kill()
        process.message = process.stderr.read().decode()
    assert "Traceback" not in process.message
    wait_until(lambda: not any(is_in_session(other, process.pid) for other in psutil.pids()))


def is_in_session(pid, session):
    with suppress(OSError, psutil.Error):
        return os.getsid(pid) == session and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(("ending", "processes"), [*((e, 1) for e in ENDINGS), ("SIGKILL", 2)])
def test_a_file_job_resumes_to_the_same_frames(recording, ending, processes):
    (source, expected), chance = recording, Random(f"{SEED}{ending}{processes}")
    original, segments = source.read_bytes(), chance.randrange(1, 4)
    Path("out.mp4").write_text("an earlier result")
    room = chance.randrange(10_000, 400_000) if ending == "full disk" else None
    with running(
        source, "-o", "out.mp4", "--overwrite", "--processes", processes, room=room
    ) as job:
        if not room:
            wait_until(lambda: job.poll() is not None or len(list(Path().glob("*/0*"))) >= segments)
            time.sleep(chance.uniform(0, 0.03))
            job.send_signal(getattr(signal, ending))
    # On a busy machine, the job may be done before the signal is sent.
    if Path("out.mp4").read_bytes() == b"an earlier result":
        assert job.returncode == {"SIGKILL": -9, "full disk": 1}.get(ending, 130)
        if ending != "SIGKILL":
            assert len(job.message.splitlines()) == 1
            assert room or job.message.endswith("run it again with --resume to continue\n")
        screensr.upscale_video(source, "out.mp4", **EXACT, resume=True, overwrite=True)
    else:
        assert not room
        screensr.upscale_video(source, "out.mp4", **EXACT, resume=True)
    assert np.array_equal(pictures("out.mp4"), expected)
    assert beep_time("out.mp4") - times("out.mp4")[0] == pytest.approx(58, abs=0.03)
    assert (os.listdir(), source.read_bytes()) == (["out.mp4"], original)


def frames_in(path):
    command = "ffprobe -v quiet -count_packets -select_streams v -of csv=p=0 -show_entries"
    found = subprocess.run([*command.split(), "stream=nb_read_packets", path], capture_output=True)
    return int(found.stdout) if found.stdout.strip().isdigit() else 0


@pytest.mark.parametrize("target", ["out.mp4", "out.mkv"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_streams_file_plays_and_holds_what_had_arrived(recording, ending, target):
    (source, expected), chance = recording, Random(f"{SEED}{ending}{target}")
    arrived = chance.randrange(40, 80)
    container = chance.choice(["nut", "mpegts", "matroska"])
    sent = ffmpeg("-i", source, "-c", "copy", "-frames:v", arrived, "-f", container, "-")
    room = chance.randrange(20_000, 40_000) if ending == "full disk" else None
    with running("-", "-o", target, room=room) as job:
        with suppress(BrokenPipeError):
            job.stdin.write(sent)
        if ending == "SIGKILL":
            wait_until(lambda: frames_in(target) >= arrived - 2 * RATE)
        elif not room:
            wait_until(Path(target).exists)
            time.sleep(chance.uniform(0, 0.05))
        if not room:
            job.send_signal(getattr(signal, ending))
    assert job.returncode == {"SIGKILL": -9, "full disk": 1}.get(ending, 0)
    kept = pictures(target)
    if room:
        assert Path(target).stat().st_size == room
        kept = kept[:-1]  # It may be cut in half.
    assert len(kept) >= (1 if room else arrived - 2 * RATE * (ending == "SIGKILL"))
    assert np.array_equal(kept, expected[: len(kept)])
    assert ending == "SIGKILL" or os.listdir() == [target]


def test_a_streams_mp4_plays_before_its_sound_has_begun():
    picture = f"-f lavfi -i color=size=48x32:rate={RATE}:duration=8"
    sent = ffmpeg(
        f"{picture} -itsoffset 7 -f lavfi -i sine=d=1,volume=6 -c:v libx264 -bf 0 -c:a aac -f nut -"
    )
    with running("-", "-o", "out.mp4") as job:
        job.stdin.write(sent[:-9000])  # The sound is in the rest.
        wait_until(lambda: frames_in("out.mp4") >= 4 * RATE)
        job.stdin.write(sent[-9000:])
        job.stdin.close()
    assert len(times("out.mp4")) == 8 * RATE
    assert beep_time("out.mp4") == pytest.approx(7, abs=0.05)
