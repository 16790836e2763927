"""Carrying a recording's sound, subtitles, chapters and titles into its enlarged copy."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from av.subtitles.stream import SubtitleStream

from screensr.core.errors import ScreensrError
from screensr.video.clock import Clock

# The codecs that players expect in each container. The first is what others are converted to.
_AUDIO = {
    "mp4": ("aac", "mp3"),
    "mov": ("aac", "mp3", "alac", "pcm_s16le"),
    "webm": ("opus", "vorbis"),
    "mpegts": ("aac", "mp3", "opus", "ac3"),
}
_SUBTITLES = {
    "mp4": ("mov_text",),
    "mov": ("mov_text",),
    "webm": ("webvtt",),
    "matroska": ("subrip", "ass", "webvtt", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle"),
}
_STALE_TAGS = {"encoder", "duration", "major_brand", "minor_version", "compatible_brands"}
_PRIMING = Fraction(1, 20)
_SOUND_GAP = Fraction(1, 25)
_WILD_LEAP = 60


@dataclass(frozen=True)
class Span:
    """The stretch of the source that is kept. `origin` becomes time zero."""

    origin: Fraction = Fraction(0)
    end: Fraction | None = None
    horizon: Fraction | None = None
    """Where the source's picture ends, if that is known."""

    def clip(self, start: Fraction, duration: Fraction) -> tuple[Fraction, Fraction] | None:
        """The start and duration, in the output, of what is left of an interval."""
        stop = start + duration if self.end is None else min(start + duration, self.end)
        start = max(start, self.origin)
        return (start - self.origin, stop - start) if stop > start else None


def _tags(metadata: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in metadata.items() if key.lower() not in _STALE_TAGS}


def _codec(stream: Stream) -> str:
    return stream.codec_context.codec.canonical_name


class _Copy:
    def __init__(self, stream: Stream, output: OutputContainer, span: Span) -> None:
        self.output, self.span, self.clock = output, span, Clock()
        self.stream = self.add(stream)
        self.stream.metadata.update(_tags(stream.metadata))
        self.stream.disposition = stream.disposition

    def add(self, source: Stream) -> Stream:
        return self.output.add_stream_from_template(source, opaque=True)

    def take(self, packet: av.Packet[Any]) -> None:
        unit = packet.time_base
        stated = None if packet.pts is None else packet.pts * unit
        # A damaged time, far past the picture's end, would be reached by hours of silence.
        if (
            stated
            and self.span.horizon
            and stated > max(self.span.horizon, self.clock.next) + _WILD_LEAP
        ):
            stated = None
        time = self.clock.mend(stated, (packet.duration or 0) * unit)
        # Sound starts with a little that decoders need. Only MP4 can hide it after a cut.
        hides = self.output.format.name in ("mp4", "mov") or not self.span.origin
        if time >= self.span.origin - _PRIMING * hides and (
            self.span.end is None or time < self.span.end
        ):
            self.write(packet, time - self.span.origin)

    def write(self, packet: av.Packet[Any], time: Fraction) -> None:
        packet.pts = packet.dts = round(time / packet.time_base)
        packet.stream = self.stream
        self.output.mux(packet)

    def finish(self) -> None:
        pass


class _ConvertedSound(_Copy):
    stream: AudioStream

    def add(self, source: Stream) -> Stream:
        assert isinstance(source, AudioStream)
        is_opus = self.output.format.name == "webm"
        rate = source.rate if source.rate in (44_100, 48_000) and not is_opus else 48_000
        stream = self.output.add_stream("libopus" if is_opus else "aac", rate)
        assert isinstance(stream, AudioStream)
        stream.layout = {1: "mono", 6: "5.1", 8: "7.1"}.get(source.channels, "stereo")
        stream.bit_rate = 80_000 * stream.channels
        stream.codec_context.options = {} if is_opus else {"aac_coder": "fast"}
        self._resampler: tuple[object, av.AudioResampler] | None = None
        self._written: int | None = None
        return stream

    def write(self, packet: av.Packet[Any], time: Fraction) -> None:
        try:
            sounds = packet.decode()
        except av.FFmpegError:
            return  # The gap is filled with silence when the sound resumes.
        stream = self.stream
        for sound in sounds:
            if self._written is None:
                self._written = round(time * stream.rate)
            # Encoders count samples and ignore times, so a gap would make all later sound early.
            while (late := time - Fraction(self._written, stream.rate)) > _SOUND_GAP:
                self._write_silence(round(min(late, Fraction(1)) * stream.rate))
            time += Fraction(sound.samples, sound.rate)
            if late < -_SOUND_GAP:
                continue
            kind = (sound.format.name, sound.layout.name, sound.rate)
            if self._resampler is None or self._resampler[0] != kind:
                self._resampler = kind, av.AudioResampler(stream.format, stream.layout, stream.rate)
            sound.pts = None
            for converted in self._resampler[1].resample(sound):
                self._encode(converted)

    def _write_silence(self, samples: int) -> None:
        silence = av.AudioFrame(self.stream.format.name, self.stream.layout.name, samples)
        silence.rate = self.stream.rate
        for plane in silence.planes:
            plane.update(bytes(plane.buffer_size))
        self._encode(silence)

    def _encode(self, sound: av.AudioFrame) -> None:
        assert self._written is not None
        sound.pts, sound.time_base = self._written, Fraction(1, self.stream.rate)
        self._written += sound.samples
        self.output.mux(self.stream.encode(sound))

    def finish(self) -> None:
        self.output.mux(self.stream.encode(None))


class _Subtitles(_Copy):
    def add(self, source: Stream) -> Stream:
        assert isinstance(source, SubtitleStream)
        accepted = _SUBTITLES[self.output.format.name]
        self._converts = _codec(source) not in accepted
        if not self._converts:
            return super().add(source)
        if not source.codec_context.codec.text_sub:
            raise ValueError(f"cannot hold the input's {_codec(source)} subtitles; write a .mkv")
        source.codec_context.open(strict=False)
        stream = self.output.add_stream(accepted[0])
        assert isinstance(stream, SubtitleStream)
        stream.codec_context.subtitle_header = source.codec_context.subtitle_header
        stream.codec_context.time_base = stream.time_base = Fraction(1, 1000)
        return stream

    def take(self, packet: av.Packet[Any]) -> None:
        unit = packet.time_base
        kept = self.span.clip((packet.pts or 0) * unit, (packet.duration or 1) * unit)
        if kept is None:
            return
        if self._converts:
            assert isinstance(self.stream, SubtitleStream)
            try:
                text = packet.stream.decode2(packet)
            except av.FFmpegError:
                return
            if not text or not any(getattr(line, "dialogue", b"") for line in text):
                return
            packet = self.stream.codec_context.encode_subtitle(text)
            packet.time_base = unit
        packet.duration = round(kept[1] / unit)
        self.write(packet, self.clock.mend(kept[0], kept[1]))


class PassthroughStreams:
    """Adds the streams to `output` at once; hand it their packets afterwards."""

    def __init__(self, source: InputContainer, output: OutputContainer, span: Span) -> None:
        container = output.format.name
        self._copies: dict[int, _Copy] = {}
        for stream in source.streams:
            if stream.type == "attachment" and container == "matroska":
                output.add_stream_from_template(stream, opaque=True)
            elif stream.type == "audio":
                if stream.codec_context is None:
                    raise ScreensrError(f"{source.name}: its sound's codec is not supported")
                fits = container not in _AUDIO or _codec(stream) in _AUDIO[container]
                # A track that is silent at the start has told nothing that a header could copy.
                fits &= isinstance(stream, AudioStream) and bool(stream.rate and stream.channels)
                self._copies[stream.index] = (_Copy if fits else _ConvertedSound)(
                    stream, output, span
                )
            elif stream.type == "subtitle" and stream.codec_context and container in _SUBTITLES:
                self._copies[stream.index] = _Subtitles(stream, output, span)
        output.metadata.update(_tags(source.metadata))
        chapters = []
        for chapter in source.chapters():
            unit = chapter["time_base"] or Fraction(1, 1000)
            if kept := span.clip(
                chapter["start"] * unit, (chapter["end"] - chapter["start"]) * unit
            ):
                chapter["start"], chapter["end"] = math.ceil(kept[0] / unit), int(sum(kept) / unit)
                chapters.append(chapter)
        output.set_chapters(chapters)

    def __bool__(self) -> bool:
        return bool(self._copies)

    def take(self, packet: av.Packet[Any]) -> None:
        if copy := self._copies.get(packet.stream.index):
            copy.take(packet)

    def finish(self) -> None:
        for copy in self._copies.values():
            copy.finish()
