"""Pipes, stream URLs and WebRTC."""

import asyncio
import functools
import http.server
import queue
import re
import subprocess
import threading
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import SCREENSR, beep_time, ffmpeg, size_of, times

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}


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
    command = [*SCREENSR, "upscale", "-", "-o", "-", "--format", container]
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
        cli("upscale", url, "-o", "out.mp4")
        assert "404" in cli("upscale", url + "x", "-o", "none.mp4", ok=False).err
        site.shutdown()
    assert times("out.mp4") == pytest.approx(times(clip), abs=1e-3)
    assert not Path("none.mp4").exists()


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
    assert [(frame.width, frame.height) for frame in frames] == [(1920, 1440)] * 3
    assert frames[0].pts < frames[1].pts < frames[2].pts
