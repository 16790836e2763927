"""Opening a file or a live stream, and nothing that it refers to."""

import errno
import hashlib
import math
import os
import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from screensr.core.errors import Cancelled, ScreensrError, as_user_error
from screensr.core.threads import arrivals
from screensr.video.limits import MAX_PIXELS, MAX_STREAMS, check_file

SILENCE = 30.0
"""The seconds after which a stream that sends nothing has ended."""

# FFmpeg also "plays" text files, and playlists that name other files or hosts.
_CONTAINERS = (
    "mov,matroska,avi,asf,flv,live_flv,mpegts,mpeg,ogg,nut,gif,apng,webp_anim,flic,ivf,mxf,"
    "yuv4mpegpipe,h264,hevc,obu,m4v,mpegvideo,mjpeg,rtsp,rtp"
)
_PROTOCOLS = "http,https,tls,tcp,udp,rtp,rtmp,rtmps,rtsp,rtsps,srt,crypto"
_BRIEF_PROBE = {"analyzeduration": "500000", "fpsprobesize": "0"}
_MATROSKA = b"\x1aE\xdf\xa3"
_MATROSKA_SEGMENT = b"\x18S\x80g"
_SELF_DESCRIBING = {b"nut/": "nut", _MATROSKA: "matroska", b"YUV4": "yuv4mpegpipe", b"DKIF": "ivf"}
_PIPE_BYTES = 1 << 16
_PACKETS_QUEUED = 32

type Source = Path | str
"""A file, or as a string a live stream: "-" for standard input, or a URL."""


def as_source(name: str | os.PathLike[str]) -> Source:
    is_live = isinstance(name, str) and (name == "-" or re.match(r"[a-z][a-z0-9]+://", name))
    return str(name) if is_live else Path(name)


class Input:
    """Where a reader's bytes come from. Setting `stop` ends the reading."""

    def __init__(self, source: Source, stop: threading.Event) -> None:
        self.source, self.stop = source, stop

    def open(self) -> InputContainer:
        raise NotImplementedError

    def demux(self, container: InputContainer) -> Iterator[av.Packet[Any]]:
        return container.demux()

    def close(self, container: InputContainer | None) -> None:
        if container:
            container.close()

    def _open(self, file: Any, name: str | None, options: dict[str, str], **more: Any) -> Any:
        limits = {
            "format_whitelist": _CONTAINERS,
            "protocol_whitelist": "none",
            "max_streams": str(MAX_STREAMS + 1),
            "max_pixels": str(2 * MAX_PIXELS),
        }
        try:
            container = av.open(file, "r", name, limits | options, **more)
        except (av.FFmpegError, OSError, OverflowError) as error:
            self.check_not_stopped()
            is_network = isinstance(error, OSError | av.HTTPError | av.ProtocolNotFoundError)
            if isinstance(file, str) and (is_network or isinstance(error, av.ExitError)):
                raise ScreensrError(f"{self.source}: {_network_fault(file, error)}") from error
            raise ScreensrError(
                f"{self.source}: not a video or a picture, or one that is damaged, "
                f"lacks its index or has over {MAX_STREAMS} streams"
            ) from error
        if len(container.streams) > MAX_STREAMS:
            container.close()
            raise ScreensrError(f"{self.source}: has over {MAX_STREAMS} streams")
        return container

    def check_not_stopped(self) -> None:
        if self.stop.is_set():
            raise Cancelled(f"{self.source}: cancelled")


class FileInput(Input):
    """Held open from start to end, so that it stays the same file even if its name is reused."""

    def __init__(self, source: Path, stop: threading.Event) -> None:
        super().__init__(source, stop)
        check_file(source)
        with as_user_error(source):
            self._file = source.open("rb", buffering=0)
        self.version = self._version()

    def open(self) -> InputContainer:
        self._file.seek(0)
        container: InputContainer = self._open(self._file, None, {})
        return container

    def demux(self, container: InputContainer) -> Iterator[av.Packet[Any]]:
        for packet in container.demux():
            self.check_not_stopped()
            yield packet

    def close(self, container: InputContainer | None = None) -> None:
        super().close(container)
        self._file.close()

    def _version(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    def check_unchanged(self, version: tuple[int, int] | None = None) -> None:
        """Since it was opened, or since another process read this `version` of it."""
        if self._version() != (version or self.version):
            raise ScreensrError(f"{self.source}: it changed while it was being read")

    def _read(self, offset: int, size: int) -> bytes:
        """Without disturbing the demuxer."""
        with as_user_error(self.source):
            position = self._file.tell()
            self._file.seek(offset)
            data = self._file.read(size)
            self._file.seek(position)
        return data

    def digest(self) -> str:
        digest, step = hashlib.sha256(), 1 << 20
        for offset in range(0, self.version[0], step):
            self.check_not_stopped()
            digest.update(self._read(offset, step))
        return digest.hexdigest()

    def is_whole(self) -> bool:
        """Whether it is an AVI or a Matroska file of just the size that its header states."""
        head, size, end = self._read(0, 256), self.version[0], 0
        if head.startswith(_MATROSKA) and (at := head.find(_MATROSKA_SEGMENT, 0, 200) + 4) >= 4:
            width = 9 - head[at].bit_length()
            end = at + width + int.from_bytes(head[at : at + width]) % 128**width
        while (chunk := self._read(min(end, size), 8)).startswith(b"RIFF"):
            end += 8 + int.from_bytes(chunk[4:], "little")
        # An unfinished download has its full size too, but ends in zeros.
        return end == size and any(self._read(max(0, size - 64), 64))


class PipeInput(Input):
    """Standard input. A stop or a silence is its end, so that nothing stays in the demuxer."""

    def open(self) -> InputContainer:
        pipe = sys.stdin.fileno()
        chunks = iter(lambda: os.read(pipe, _PIPE_BYTES), b"")
        self._chunks, self._fell_silent = arrivals(chunks, 1, self.stop, SILENCE), False
        self._unread = start = self._next_chunk()
        if self._fell_silent:
            raise ScreensrError(f"{self.source}: nothing arrived for {SILENCE:g} s")
        name = next((n for mark, n in _SELF_DESCRIBING.items() if start.startswith(mark)), None)
        # Probing holds frames back, and is needed only where the header does not say enough.
        options = {"probesize": "32"} if name else _BRIEF_PROBE
        container: InputContainer = self._open(self, name, options, buffer_size=_PIPE_BYTES)
        return container

    def _next_chunk(self) -> bytes:
        try:
            return next(self._chunks, b"")
        except TimeoutError:
            self._fell_silent = True
            return b""

    def read(self, size: int) -> bytes:
        """Whatever has arrived, without waiting for all of `size`."""
        data = self._unread or self._next_chunk()
        self._unread = data[size:]
        return data[:size]

    def demux(self, container: InputContainer) -> Iterator[av.Packet[Any]]:
        yield from container.demux()
        if self._fell_silent:
            raise TimeoutError


class UrlInput(Input):
    """FFmpeg cannot be woken while it waits for the network, so it waits on another thread."""

    def open(self) -> InputContainer:
        options = _BRIEF_PROBE | {
            "format_whitelist": f"{_CONTAINERS},hls",
            "protocol_whitelist": _PROTOCOLS,
            "tls_verify": "1",
            "ca_file": _certificates(),
        }
        more: dict[str, Any] = {"timeout": SILENCE}
        if re.match(r"https://[^?#]*\.m3u8($|[?#])", str(self.source), re.IGNORECASE):
            # FFmpeg would not pass the certificates on from a playlist to its segments.
            options |= {"http_persistent": "0", "http_multiple": "0"}
            more["io_open"] = self._fetch
        opening = (self._open(url, None, options, **more) for url in [self.source])
        container: InputContainer | None = next(arrivals(opening, 1, self.stop, math.inf), None)
        self.check_not_stopped()
        assert container
        return container

    def _fetch(self, url: str, _flags: int, options: dict[str, str]) -> object:
        import ssl
        from urllib.request import Request, urlopen

        if not url.startswith("https://"):
            raise ScreensrError(f"{self.source}: a segment is encrypted, or is not on HTTPS")
        request = Request(url)
        if end := options.get("end_offset"):
            request.add_header("Range", f"bytes={options.get('offset', 0)}-{int(end) - 1}")
        context = ssl.create_default_context(cafile=_certificates())
        with as_user_error(self.source):
            return urlopen(request, timeout=SILENCE, context=context)

    def demux(self, container: InputContainer) -> Iterator[av.Packet[Any]]:
        return arrivals(container.demux(), _PACKETS_QUEUED, self.stop, math.inf)

    def close(self, container: InputContainer | None) -> None:
        """The other thread may still be in the container, which closes when both let go of it."""


def _certificates() -> str:
    """The path that is built into PyAV's FFmpeg exists only on Red Hat's systems."""
    import certifi

    return os.environ.get("SSL_CERT_FILE") or certifi.where()


def _network_fault(url: str, error: Exception) -> str:
    cause = str(getattr(error, "strerror", error))
    is_secure = url.startswith(("https", "tls", "rtsps", "rtmps"))
    if is_secure and getattr(error, "errno", None) == errno.EIO:
        return "no secure connection; the server's certificate may not be trusted"
    return cause


def open_input(source: Source, stop: threading.Event | None = None) -> Input:
    stop = stop or threading.Event()
    if isinstance(source, Path):
        return FileInput(source, stop)
    return (PipeInput if source == "-" else UrlInput)(source, stop)
