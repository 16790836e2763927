"""Following a screen from sample to sample, and reading only what is new or has changed."""

from collections import Counter, deque
from collections.abc import Sequence

from screensr.core.choices import Device
from screensr.core.frame import Box, Size
from screensr.core.machine import cores
from screensr.correction.settings import TextCorrection
from screensr.inference.doubt import Doubt
from screensr.ocr.engines import open_engine
from screensr.ocr.engines.rapid import RapidOcr
from screensr.ocr.lines import TextLine
from screensr.ocr.tracker import LineTracker, Track
from screensr.transcript.activity import Activity
from screensr.transcript.history import History
from screensr.transcript.lines import Line, Slide
from screensr.transcript.reader import LineReader, respelled
from screensr.transcript.recording import Sample
from screensr.transcript.slides import SlideFinder

_REREAD, _REREAD_UNSURE = 0.1, 0.04
"""The change, as a share of a line's contrast, at which it is read again."""


class SampleReader:
    """Reads boxes of a sample, with corrections and doubt if they are wanted."""

    def __init__(
        self,
        engine: str | None,
        language: str | None,
        correction: TextCorrection | None,
        doubt: Doubt | None,
        device: Device,
    ) -> None:
        name = engine or (language and "rapidocr")
        chosen = open_engine(name, language, device=device) if name else None
        self.detector = RapidOcr(None, cores())
        self._reader = LineReader(self.detector, chosen)
        self._corrector = correction.open(device) if correction else None
        self._doubt, self._seen = doubt, Counter[str]()
        self.unread = self._reader.scripts.unread

    def read(self, sample: Sample, boxes: Sequence[Box], others: list[Line]) -> list[Line | None]:
        """`others` are the page's other lines, which give a language model its context."""
        page, read, restored = self._reader.read(sample, boxes)
        lines = [line for line in read if line]
        if self._corrector and lines:
            texts, context = (list(map(_text_line, group)) for group in (lines, others))
            mended = self._corrector.correct(
                page, texts, context, plain=sample.plain, seen=self._seen
            )
            corrected = map(_corrected, lines, mended, strict=True)
            read = [line and next(corrected) for line in read]
        if not self._doubt:
            return read
        hard = [box for box, line in zip(boxes, read, strict=True) if line and box in restored]
        found = self._doubt.of_lines(sample.small, hard, Box.of(page).size) if hard else []
        doubts = dict(zip(hard, found, strict=True))
        return [
            line and line.model_copy(update={"doubt": doubts.get(box, 0.0)})
            for line, box in zip(read, boxes, strict=True)
        ]


def _text_line(line: Line) -> TextLine:
    return TextLine(line.box, line.text, line.confidence)


def _corrected(line: Line, mended: TextLine) -> Line:
    line = line.with_words(respelled(line.words, mended))
    return line.model_copy(update={"corrections": mended.corrections})


class Watcher:
    """For the samples of one recording, in order. `page` is their enlarged size."""

    def __init__(self, reader: SampleReader, small: Size, page: Size) -> None:
        self._reader, self._tracker = reader, LineTracker(reader.detector, settle=0)
        self._activity, self._history = Activity(small, page), History()
        self._slides = SlideFinder(self._activity, page)
        self._text = self._activity.cells([])
        self._recent: deque[tuple[int, float]] = deque(maxlen=64)
        self._is_scrolling = False
        """Whether lines were carried along unread. They are checked once they come to rest."""

    def update(self, sample: Sample, is_last: bool) -> None:
        self._recent.append((sample.number, sample.time))
        where = self._activity.update(sample.luma, self._text, is_last)
        if examined := bool(where.any() or self._is_scrolling):
            new = self._tracker.update(sample.plain, where)
            self._read(sample, new, is_last)
        self._slides.update(sample, self._history.shown, examined)

    def _read(self, sample: Sample, new: list[Track], is_last: bool) -> None:
        tracks, history = self._tracker.tracks, self._history
        due, self._is_scrolling = list(new), False
        for track in (track for track in tracks if track.age):
            line = history.line_of(track)
            is_sure = line is None or all(word.sure for word in line.words)
            if any(track.step) and not is_last and not track.plainly_changed:
                self._is_scrolling = True
            elif track.change > (_REREAD if is_sure else _REREAD_UNSURE) or (
                track.has_moved and not is_sure
            ):
                due.append(track)
        others = [line for t in set(tracks) - set(due) if (line := history.line_of(t))]
        others.sort(key=lambda line: line.box)
        readings = self._reader.read(sample, [t.box for t in due], others) if due else []
        dated = {t: line and self._dated(line) for t, line in zip(due, readings, strict=True)}
        history.update(sample.time, tracks, dated)
        for track in due:
            self._tracker.remember(track)
        # With room at either end, since typing lengthens a line.
        self._text = self._activity.cells(
            entry.line.box._replace(right=entry.line.box.right + entry.line.box.size.height)
            for entry in history.shown
        )

    def _dated(self, line: Line) -> Line:
        """To the sample at which it appeared, though it may have been looked at later."""
        frame, time = self._recent[-1 - min(self._activity.delay(line.box), len(self._recent) - 1)]
        return line.model_copy(update={"frame": frame, "time": time})

    def close(self, end: float) -> tuple[list[Line], list[Slide]]:
        return self._history.close(end), self._slides.close(end)
