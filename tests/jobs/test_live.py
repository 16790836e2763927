"""Pipes, stream URLs and WebRTC."""

import asyncio
import functools
import http.server
import os
import queue
import re
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import SCREENSR, beep_time, ffmpeg, size_of, times

import screensr

PLAIN = ["--model", "lanczos"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.mark.parametrize("options", [[], ["--realtime"]])
def test_each_frame_leaves_before_the_next_is_sent_whatever_its_size(options):
    received = queue.Queue()

    def listen():
        probing = {"probesize": "32"}
        with av.open(process.stdout, format="nut", options=probing) as stream:
            for frame in stream.decode(video=0):
                received.put(frame.to_ndarray(format="gray"))

    with subprocess.Popen([*SCREENSR, "upscale", "-", *options], **PIPES) as process:
        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        with av.open(process.stdin, "w", "nut", options={"flush_packets": "1"}) as sent:
            stream = sent.add_stream("png", 10, width=64, height=48, pix_fmt="rgb24")
            for number, width in enumerate([64, 64, 64, 32, 32, 96]):
                level = 40 * number
                coder = av.CodecContext.create("png", "w")
                coder.width, coder.height, coder.pix_fmt, coder.thread_count = width, 48, "rgb24", 1
                picture = av.VideoFrame.from_ndarray(np.full((48, width, 3), level, np.uint8))
                [packet] = coder.encode(picture)
                packet.stream, packet.time_base = stream, av.AVRational(1, 10)
                packet.pts = packet.dts = number
                sent.mux(packet)
                large = received.get(timeout=20)
                assert large.shape == (144, 192)
                assert abs(int(large[72, 96]) - level) <= 3
        process.stdin.close()
        listener.join()
    assert process.returncode == 0


@pytest.mark.parametrize("container", ["nut", "mpegts", "matroska"])
def test_between_two_ffmpeg_commands(container):
    picture = "-f lavfi -i testsrc2=size=64x48:rate=10:duration=2"
    beep = "-f lavfi -i aevalsrc=if(gt(t\\,1)\\,0.8*sin(2000*t)\\,0):duration=2"
    sent = ffmpeg(f"{picture} {beep} -c:v rawvideo -c:a pcm_s16le -f nut -")
    command = [*SCREENSR, "upscale", "-", "-o", "-", "--format", container, *PLAIN]
    large = subprocess.run(command, input=sent, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run("ffmpeg -v error -i - -c copy out.mkv".split(), input=large, check=True)
    shown = times("out.mkv")
    assert (size_of("out.mkv"), len(shown)) == ((192, 144), 20)
    assert beep_time("out.mkv") - shown[0] == pytest.approx(1, abs=0.04)


def test_a_stream_url(cli, clip):
    ffmpeg("-i in.mp4 -c copy", "live.ts")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}/live.ts"
        cli("upscale", url, ok=False).refused("-o")
        cli("upscale", url, "-o", "out.mp4", *PLAIN)
        assert "404" in cli("upscale", url + "x", "-o", "none.mp4", ok=False).err
        site.shutdown()
    assert times("out.mp4") == pytest.approx(times(clip), abs=1e-3)
    assert not Path("none.mp4").exists()


@pytest.fixture
def secure_site():
    """Serves the current folder over HTTPS, with a certificate that signs itself."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out site.pem -days 2"
    names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(f"{command} {names}".split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("site.pem", "key.pem")
    handler = functools.partial(QuietHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        site.socket = context.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield f"https://localhost:{site.server_port}"
        site.shutdown()


@pytest.mark.parametrize("name", ["live.ts", "live.m3u8"])
def test_certificates_are_checked(cli, clip, secure_site, monkeypatch, name):
    ffmpeg("-i in.mp4 -c copy", name)
    command = ["upscale", f"{secure_site}/{name}", "-o", "out.mkv", *PLAIN]
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    cli(*command, ok=False).refused("certificate")
    monkeypatch.setenv("SSL_CERT_FILE", os.path.abspath("site.pem"))
    cli(*command)
    assert len(times("out.mkv")) == 20


@contextmanager
def standard_input(monkeypatch, content):
    """A pipe that holds `content` and stays open."""
    reading, writing = os.pipe()
    os.write(writing, content)
    with open(reading) as pipe, open(writing, "wb") as sender:
        monkeypatch.setattr(sys, "stdin", pipe)
        yield sender


def test_cancelling_ends_a_url_that_has_stalled_and_keeps_its_frames(clip):
    sent, released = ffmpeg("-i in.mp4 -c copy -f matroska -"), threading.Event()

    def serve():
        with listener.accept()[0] as connection:
            connection.sendall(sent)
            released.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        url = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        job = screensr.Job(url, "out.mkv", screensr.Options(model="lanczos"))
        job.run(lambda done, _: done == 18 and job.cancel())  # The decoder holds two back.
        released.set()
    assert times("out.mkv") == pytest.approx(times(clip))


def test_silence_ends_standard_input_and_keeps_its_frames(cli, clip, monkeypatch):
    monkeypatch.setattr("screensr.video.source.SILENCE", 0.5)
    with standard_input(monkeypatch, ffmpeg("-i in.mp4 -c copy -f mpegts -")):
        cli("upscale", "-", "-o", "out.mp4", *PLAIN, ok=False).refused("stopped answering")
    assert len(times("out.mp4")) == 20


def test_a_stream_claims_its_output_and_spares_its_input(clip, monkeypatch):
    def second_job(done, _):
        if done == 1:
            with pytest.raises(screensr.ScreensrError, match="another screensr"):
                screensr.upscale_video(clip, "out.mkv", overwrite=True)

    with standard_input(monkeypatch, ffmpeg("-i in.mp4 -c copy -f nut -")) as sender:
        sender.close()
        screensr.upscale_video("-", "out.mkv", model="lanczos", progress=second_job)
    with open("out.mkv") as recording:
        command = [*SCREENSR, "upscale", "-", "-o", "out.mkv", "--overwrite"]
        done = subprocess.run(command, stdin=recording, capture_output=True, text=True)
    assert "replace an input" in done.stderr
    assert len(times("out.mkv")) == 20


def test_a_piped_mp4_is_refused_for_its_index():
    ffmpeg("-f lavfi -i testsrc2=96x64:d=10 -preset ultrafast -qp 0 in.mp4")
    command = [*SCREENSR, "upscale", "-", "-o", "out.mp4"]
    done = subprocess.run(command, input=Path("in.mp4").read_bytes(), capture_output=True)
    assert b"index at the end" in done.stderr
    assert os.listdir() == ["in.mp4"]


@pytest.mark.parametrize("container", ["mpegts", "nut"])
def test_a_recorded_stream_ends_as_an_ordinary_mp4_with_its_sound_in_time(
    cli, monkeypatch, container
):
    picture = "-f lavfi -i color=size=64x48:rate=10:duration=2"
    beep = "-f lavfi -i aevalsrc=if(gt(t\\,1)\\,0.8*sin(2000*t)\\,0):duration=2"
    sent = ffmpeg(f"{picture} {beep} -c:v libx264 -bf 0 -c:a aac -f {container} -")
    with standard_input(monkeypatch, sent) as sender:
        sender.close()
        cli("upscale", "-", "-o", "out.mp4", *PLAIN)
    assert b"moof" not in Path("out.mp4").read_bytes()
    assert np.diff(times("out.mp4")) == pytest.approx([0.1] * 19, abs=1e-3)
    assert beep_time("out.mp4") - times("out.mp4")[0] == pytest.approx(1, abs=0.03)


def test_the_documented_aiortc_track(monkeypatch):
    import aioice.ice
    from aiortc import RTCConfiguration, RTCPeerConnection, VideoStreamTrack

    manual = (Path(__file__).parents[2] / "docs" / "live.md").read_text("utf-8")
    [example] = [
        code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "aiortc" in code
    ]
    names = {}
    exec(example, names)
    monkeypatch.setattr(aioice.ice, "get_host_addresses", lambda **_: ["127.0.0.1"])

    async def call():
        sender, receiver = (RTCPeerConnection(RTCConfiguration(iceServers=[])) for _ in range(2))
        sender.addTrack(VideoStreamTrack())
        await sender.setLocalDescription(await sender.createOffer())
        await receiver.setRemoteDescription(sender.localDescription)
        await receiver.setLocalDescription(await receiver.createAnswer())
        await sender.setRemoteDescription(receiver.localDescription)
        track = names["UpscaledTrack"](receiver.getReceivers()[0].track)
        try:
            return [await asyncio.wait_for(track.recv(), 60) for _ in range(3)]
        finally:
            await asyncio.gather(sender.close(), receiver.close())

    frames = asyncio.run(call())
    assert [(frame.width, frame.height) for frame in frames] == [(1440, 1080)] * 3
    assert frames[0].pts < frames[1].pts < frames[2].pts
