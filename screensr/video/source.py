"""Opening a file or a live stream, and nothing that it refers to."""

import os
import re
import sys
from pathlib import Path

import av
from av.container import InputContainer

from screensr.core.errors import ScreensrError
from screensr.video.limits import MAX_PIXELS, MAX_STREAMS, check_file

# FFmpeg also "plays" text files, and playlists that name other files or hosts.
_CONTAINERS = (
    "mov,matroska,avi,asf,flv,live_flv,mpegts,mpeg,ogg,nut,gif,apng,ivf,mxf,yuv4mpegpipe,"
    "h264,hevc,obu,m4v,mpegvideo,mjpeg,rtsp,rtp"
)
_STREAM_PROTOCOLS = "http,https,tls,tcp,udp,rtp,rtmp,rtmps,rtsp,rtsps,srt,crypto"
_STREAM_TIMEOUT = 30.0
_BRIEF_PROBE = {"analyzeduration": "500000", "fpsprobesize": "0"}
_SELF_DESCRIBING = {
    b"nut/": "nut",
    b"\x1aE\xdf\xa3": "matroska",
    b"YUV4": "yuv4mpegpipe",
    b"DKIF": "ivf",
}

Source = Path | str
"""A file, or as a string a live stream: "-" for standard input, or a URL."""


def as_source(name: str | os.PathLike[str]) -> Source:
    is_live = isinstance(name, str) and (name == "-" or re.match(r"[a-z][a-z0-9]+://", name))
    return str(name) if is_live else Path(name)


class _StandardInput:
    def read(self, size: int) -> bytes:
        """Whatever has arrived, without waiting for all of `size`."""
        return bytes(sys.stdin.buffer.read1(size))  # type: ignore[union-attr]


def open_input(source: Source) -> InputContainer:
    options = {
        "format_whitelist": _CONTAINERS,
        "max_streams": str(MAX_STREAMS + 1),
        "max_pixels": str(2 * MAX_PIXELS),
    }
    file: object
    name, timeout = None, None
    if isinstance(source, Path):
        check_file(source)
        file, options["protocol_whitelist"] = f"file:{source}", "file"
    elif source == "-":
        file, start = _StandardInput(), sys.stdin.buffer.peek(1)  # type: ignore[union-attr]
        name = next(
            (name for mark, name in _SELF_DESCRIBING.items() if start.startswith(mark)), None
        )
        # Probing holds frames back, and is needed only where the header does not say enough.
        options |= {"probesize": "32"} if name else _BRIEF_PROBE
    else:
        file, timeout = source, _STREAM_TIMEOUT
        options |= _BRIEF_PROBE | {"protocol_whitelist": _STREAM_PROTOCOLS}
        options["format_whitelist"] += ",hls"
    try:
        container = av.open(file, "r", name, options, timeout=timeout)
    except (OSError, av.HTTPError, av.ExitError, av.ProtocolNotFoundError) as error:
        raise ScreensrError(f"{source}: {error.strerror}") from error
    except av.FFmpegError as error:
        raise ScreensrError(
            f"{source}: not a video, or one that is damaged, lacks its index "
            f"or has over {MAX_STREAMS} streams"
        ) from error
    if len(container.streams) > MAX_STREAMS:
        container.close()
        raise ScreensrError(f"{source}: has over {MAX_STREAMS} streams")
    return container
