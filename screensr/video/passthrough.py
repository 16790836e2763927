"""Carrying a recording's sound, subtitles, chapters and titles into its enlarged copy."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from av.subtitles.stream import SubtitleStream

from screensr.video.clock import Clock

# The codecs that players expect in each container. The first is what others are converted to.
_AUDIO = {
    "mp4": ("aac",),  # QuickTime plays MP3 in an MP4 as silence.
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
_STALE_TAGS = {"encoder", "duration", "major_brand", "minor_version", "compatible_brands", "name"}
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


def names_of(stream: Stream) -> dict[str, str]:
    """Its title and language. FFmpeg reads an MP4 track's title as "name"."""
    tags = stream.metadata
    names = {"title": tags.get("title") or tags.get("name"), "language": tags.get("language")}
    return {key: value for key, value in names.items() if value}


def _codec(stream: Stream) -> str:
    assert stream.codec_context
    return stream.codec_context.codec.canonical_name


class _Copy:
    def __init__(self, stream: Stream, output: OutputContainer, span: Span) -> None:
        self.output, self.span, self.clock = output, span, Clock()
        self.stream = self.add(stream)
        self._began = self._was_edited = False
        self._overlap = Fraction(0)
        self.stream.metadata.update(_tags(stream.metadata) | names_of(stream))
        self.stream.disposition = stream.disposition

    def add(self, source: Stream) -> Stream:
        return self.output.add_stream_from_template(source, opaque=True)

    def take(self, packet: av.Packet[Any]) -> None:
        unit = packet.time_base
        stated = None if packet.pts is None else packet.pts * unit
        duration = (packet.duration or 0) * unit
        if self._is_cut_out(packet, stated, duration):
            return
        # A damaged time, far past the picture's end, would be reached by hours of silence.
        if (
            stated
            and self.span.horizon
            and stated > max(self.span.horizon, self.clock.next) + _WILD_LEAP
        ):
            stated = None
        time = self.clock.mend(stated, duration)
        # Sound starts with a little that decoders need. Only MP4 can hide it after a cut.
        hides = self.output.format.name in ("mp4", "mov") or not self.span.origin
        if time >= self.span.origin - _PRIMING * hides and (
            self.span.end is None or time < self.span.end
        ):
            self.write(packet, time - self.span.origin)

    def _is_cut_out(
        self, packet: av.Packet[Any], stated: Fraction | None, duration: Fraction
    ) -> bool:
        """FFmpeg also delivers what an edit list hides, marked as discarded."""
        if packet.is_discard:
            self._was_edited |= self._began
            return self._began or (stated or 0) >= 0
        # Cuts fall inside packets, which are played whole, so the excess must not add up.
        if self._was_edited and stated is not None:
            overlap = max(Fraction(0), self._overlap + self.clock.next - stated)
            if overlap > duration / 2:
                return True
            self._overlap = overlap
        self._began = True
        return False

    def write(self, packet: av.Packet[Any], time: Fraction) -> None:
        packet.pts = packet.dts = round(time / packet.time_base)
        packet.stream = self.stream
        self.output.mux(packet)

    def finish(self) -> None:
        pass


class _AdtsSound(_Copy):
    """MPEG-TS has a header on each AAC packet, which FFmpeg leaves in a fragmented MP4."""

    def add(self, source: Stream) -> Stream:
        self._filter = av.BitStreamFilterContext("aac_adtstoasc", source)
        return super().add(source)

    def write(self, packet: av.Packet[Any], time: Fraction) -> None:
        unit = packet.time_base
        with suppress(av.InvalidDataError):
            for bare in self._filter.filter(packet):
                bare.time_base = unit
                super().write(bare, time)


class _ConvertedSound(_Copy):
    stream: AudioStream

    def add(self, source: Stream) -> Stream:
        assert isinstance(source, AudioStream)
        is_opus, decoder = self.output.format.name == "webm", source.codec_context
        is_usual = decoder.sample_rate in (44_100, 48_000) and not is_opus
        self._rate = decoder.sample_rate if is_usual else 48_000
        stream = self.output.add_stream("libopus" if is_opus else "aac", self._rate)
        assert isinstance(stream, AudioStream)
        encoder = stream.codec_context
        encoder.layout = {1: "mono", 6: "5.1", 8: "7.1"}.get(decoder.channels, "stereo")
        encoder.bit_rate = 80_000 * encoder.channels
        encoder.options = {} if is_opus else {"aac_coder": "fast"}
        assert encoder.format
        self._samples = encoder.format.name, encoder.layout.name
        self._resampler: tuple[object, av.AudioResampler] | None = None
        self._written: int | None = None
        return stream

    def write(self, packet: av.Packet[Any], time: Fraction) -> None:
        try:
            sounds = packet.decode()
        except av.FFmpegError:
            return  # The gap is filled with silence when the sound resumes.
        for sound in sounds:
            if self._written is None:
                self._written = round(time * self._rate)
            # Encoders count samples and ignore times, so a gap would make all later sound early.
            while (late := time - Fraction(self._written, self._rate)) > _SOUND_GAP:
                self._write_silence(round(min(late, Fraction(1)) * self._rate))
            time += Fraction(sound.samples, sound.rate)
            if late < -_SOUND_GAP:
                continue
            kind = (sound.format.name, sound.layout.name, sound.rate)
            if self._resampler is None or self._resampler[0] != kind:
                self._resampler = kind, av.AudioResampler(*self._samples, self._rate)
            sound.pts = None
            for converted in self._resampler[1].resample(sound):
                self._encode(converted)

    def begin_with_silence(self) -> None:
        self._written = 0
        self._write_silence(self._rate // 10)

    def _write_silence(self, samples: int) -> None:
        silence = av.AudioFrame(*self._samples, samples)
        silence.rate = self._rate
        for plane in silence.planes:
            plane.update(bytes(plane.buffer_size))
        self._encode(silence)

    def _encode(self, sound: av.AudioFrame) -> None:
        assert self._written is not None
        sound.pts, sound.time_base = self._written, Fraction(1, self._rate)
        self._written += sound.samples
        self.output.mux(self.stream.encode(sound))

    def finish(self) -> None:
        self.output.mux(self.stream.encode(None))


class _Subtitles(_Copy):
    def add(self, source: Stream) -> Stream:
        assert isinstance(source, SubtitleStream)
        self._source = source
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
        if kept is None or packet.is_discard:
            return
        if self._converts:
            assert isinstance(self.stream, SubtitleStream)
            try:
                text = self._source.codec_context.decode2(packet)
            except av.FFmpegError:
                return
            if not text or not any(getattr(line, "dialogue", b"") for line in text):
                return
            packet = self.stream.codec_context.encode_subtitle(text)
            packet.time_base = unit
        packet.duration = round(kept[1] / unit)
        self.write(packet, self.clock.mend(kept[0], kept[1]))


def _sound_copier(stream: AudioStream, container: str) -> type[_Copy]:
    decoder, codec = stream.codec_context, _codec(stream)
    # A track that is silent at the start has told nothing that a header could copy.
    if codec not in _AUDIO.get(container, (codec,)) or not decoder.sample_rate * decoder.channels:
        return _ConvertedSound
    is_adts = codec == "aac" and not decoder.extradata
    return _AdtsSound if is_adts and container in ("mp4", "mov") else _Copy


class PassthroughStreams:
    """Adds the streams to `output` at once; hand it their packets afterwards.

    The sound tracks whose indexes are in `late` begin with silence, which is written at once.
    """

    def __init__(
        self,
        source: InputContainer,
        output: OutputContainer,
        span: Span,
        late: Collection[int] = (),
    ) -> None:
        container = output.format.name
        self._copies: dict[int, _Copy] = {}
        self.dropped: list[int] = []
        """The sound tracks whose codec FFmpeg does not know."""
        for stream in source.streams:
            if stream.type == "attachment" and container == "matroska":
                output.add_stream_from_template(stream, opaque=True)
            elif stream.type == "audio" and stream.codec_context is None:
                self.dropped.append(stream.index)
            elif isinstance(stream, AudioStream):
                copier = (
                    _ConvertedSound if stream.index in late else _sound_copier(stream, container)
                )
                self._copies[stream.index] = copier(stream, output, span)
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
        for index in late:
            if isinstance(copy := self._copies.get(index), _ConvertedSound):
                copy.begin_with_silence()

    def __bool__(self) -> bool:
        return bool(self._copies)

    def take(self, packet: av.Packet[Any]) -> None:
        if copy := self._copies.get(packet.stream_index):
            copy.take(packet)

    def finish(self) -> None:
        for copy in self._copies.values():
            copy.finish()
