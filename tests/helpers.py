"""Making and inspecting media with the ffmpeg command, which shares no code with the product."""

import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from screensr.benchmark.degradation import Degradation, h265
from screensr.core.frame import Size
from screensr.synth.desktop import Desktop
from screensr.video.convert import from_rgb, resize

SCREENSR = [sys.executable, "-m", "screensr"]
STORED = Path(__file__).parent / "end_to_end" / "stored"


def ffmpeg(options, *rest):
    command = ["ffmpeg", "-v", "error", "-y", *options.split(), *map(str, rest)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def probe(path, *options):
    command = ["ffprobe", "-v", "error", "-of", "json", *options, f"file:{path}"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def streams(path):
    return probe(path, "-show_streams")["streams"]


def size_of(path):
    video = next(stream for stream in streams(path) if stream["codec_type"] == "video")
    return video["width"], video["height"]


def times(path):
    frames = probe(path, "-select_streams", "v", "-show_entries", "frame=pts_time")["frames"]
    return [float(frame["pts_time"]) for frame in frames]


def pictures(path, size=None, pixel_format="gray"):
    """Every frame as a player shows it."""
    width, height = size or size_of(path)
    options = f"-fps_mode passthrough -pix_fmt {pixel_format} -f rawvideo -".split()
    raw = ffmpeg("-i", f"file:{path}", "-sws_flags", "accurate_rnd+full_chroma_int", *options)
    shape = (-1, height, width) if pixel_format == "gray" else (-1, height, width, 3)
    return np.frombuffer(raw, np.uint8).reshape(shape)


def beep_time(path):
    """When the sound first gets loud, with its gaps and its delay played as a player would."""
    options = "-af aresample=8000:async=1000:first_pts=0 -ac 1 -f s16le -".split()
    sound = np.frombuffer(ffmpeg("-copyts -i", f"file:{path}", *options), np.int16)
    return np.argmax(np.abs(sound) > 5000) / 8000


def psnr(first, second):
    return cv2.PSNR(first.reshape(len(first), -1), second.reshape(len(second), -1))


def screen(seed=0, size=(480, 240), app="prose", qp=22, scale=3):
    """A rendered desktop and its degraded copy, as frames."""
    truth = from_rgb(Desktop(seed, Size(*size), False, apps=[app]).render()[0])
    truth = resize(truth, truth.size)
    [small] = Degradation(h265(qp), scale).apply([truth])
    return truth, small
