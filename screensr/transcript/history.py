"""Lines over time: each comes out once, at its best, however often it was read or has moved."""

import difflib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from screensr.core.frame import Box
from screensr.ocr.lines import in_rows, overlaps, same_row
from screensr.ocr.tracker import Track
from screensr.transcript.lines import Line, Move, Word

_SIMILAR = 65
"""Of 100: how alike two readings of one line are at least."""
_PLAUSIBLE = 0.3
"""The confidence at which another reading is believed, where the pixels plainly changed."""
_SHARPENED = 0.3
"""The gain in confidence that explains a change in both the pixels and the reading."""
_UNDER_POINTER = 4
"""How many characters a pointer may hide."""
_TYPING_SECONDS = 3
_DISTINCTIVE = 16
"""A text this long is the same line wherever it turns up next."""
_SLACK = 5


def contradicts(old: Line, new: Line, plainly_changed: bool = False) -> bool:
    """Whether two readings must be of different text, and not of one text read twice."""
    if old.text == new.text:
        return False
    similarity = fuzz.ratio(old.text, new.text)
    has_sharpened = new.confidence - old.confidence > _SHARPENED and similarity > _SIMILAR / 2
    plainly_changed &= not has_sharpened
    if plainly_changed and Levenshtein.distance(old.text, new.text) > _UNDER_POINTER:
        return True
    if similarity < _SIMILAR and not has_sharpened:
        return plainly_changed or min(old.confidence, new.confidence) > _PLAUSIBLE
    matcher = difflib.SequenceMatcher(None, old.text.split(), new.text.split(), False)
    for _, first, stop, other, other_stop in matcher.get_opcodes():
        sides = old.words[first:stop], new.words[other:other_stop]
        before, after = ("".join(word.text for word in side) for side in sides)
        if before != after and all(
            word.sure or (plainly_changed and word.confidence > _PLAUSIBLE)
            for side in sides
            for word in side
        ):
            return True
    return False


def extends(old: Line, new: Line) -> bool:
    """Whether `new` is `old` with more typed after it."""
    is_longer = len(new.text) > len(old.text) and abs(old.box.left - new.box.left) <= _SLACK
    start = new.text[: len(old.text)]
    return is_longer and same_row(old.box, new.box) and fuzz.ratio(old.text[:-1], start[:-1]) > 80


@dataclass(eq=False)
class Entry:
    """A line while it is on show."""

    line: Line
    """Its best reading, where it is now."""
    moves: list[Move] = field(default_factory=list)

    def move(self, x: int, y: int, time: float) -> None:
        if x or y:
            _, across, down = self.moves[-1] if self.moves else (0, 0, 0)
            self.moves.append(Move(time, across + x, down + y))
            self.line = self.line.moved(x, y)

    def improve(self, reading: Line) -> None:
        old = self.line
        if len(old.words) == len(reading.words) and not (old.corrections or reading.corrections):
            pairs = zip(old.words, reading.words, strict=True)
            self.line = old.with_words([max(pair, key=_confidence) for pair in pairs])
        elif _worth(reading) > _worth(old):
            self.line = reading.model_copy(update={"frame": old.frame, "time": old.time})

    def finished(self, end: float) -> Line:
        _, x, y = self.moves[-1] if self.moves else (0, 0, 0)
        return self.line.moved(-x, -y).model_copy(update={"end": end, "moves": tuple(self.moves)})


def _confidence(word: Word) -> float:
    return word.confidence


def _worth(line: Line) -> float:
    """About how many characters are right."""
    return sum(len(word.text) * word.confidence for word in line.words)


class History:
    def __init__(self) -> None:
        self._entries: dict[Track, Entry] = {}
        self._finished: list[Line] = []

    @property
    def shown(self) -> list[Entry]:
        return list(dict.fromkeys(self._entries.values()))

    def line_of(self, track: Track) -> Line | None:
        return entry.line if (entry := self._entries.get(track)) else None

    def update(
        self, time: float, tracks: Sequence[Track], readings: Mapping[Track, Line | None]
    ) -> None:
        """`tracks` are all that are on the page, and `readings` those that were just read."""
        before = self.shown
        self._entries = {t: self._entries[t] for t in tracks if t in self._entries}
        for followed, track in {entry: track for track, entry in self._entries.items()}.items():
            followed.move(*track.step, time)
        fresh: dict[Track, Line] = {}
        for track, reading in readings.items():
            entry = self._entries.get(track)
            if entry and reading and not contradicts(entry.line, reading, track.plainly_changed):
                entry.improve(reading)
            elif reading or track.plainly_changed:
                self._entries.pop(track, None)
                fresh |= {track: reading} if reading else {}
        kept = set(self._entries.values())
        lost = [entry for entry in before if entry not in kept]
        steps = Counter(track.step for track in self._entries if any(track.step))
        for entry in self._reunite(lost, fresh, steps, time):
            typed = any(extends(entry.line, line) for line in fresh.values())
            if not (typed and time - entry.line.time < _TYPING_SECONDS and _is_prose(entry.line)):
                self._finished.append(entry.finished(time))
        self._entries |= {track: Entry(line) for track, line in fresh.items()}

    def _reunite(
        self,
        lost: list[Entry],
        fresh: dict[Track, Line],
        steps: Counter[tuple[int, int]],
        time: float,
    ) -> list[Entry]:
        """Give lost lines the `fresh` tracks that show them again. Returns those that stay lost."""
        by_text: dict[str, list[Line]] = {}
        for line in fresh.values():
            by_text.setdefault(line.text, []).append(line)
        twins = {e: same[0] for e in lost if len(same := by_text.get(e.line.text, [])) == 1}
        offsets = [_offset(entry.line.box, line.box) for entry, line in twins.items()]
        for offset in offsets[:50]:
            steps[offset] = max(steps[offset], sum(_is_near(offset, other) for other in offsets))
        common = [step for step, count in steps.most_common(1) if count > 1]
        for step in [*common, (0, 0)]:
            lost = [entry for entry in lost if not self._adopt(entry, step, fresh, time)]
        return [
            entry
            for entry in lost
            if entry not in twins
            or len(entry.line.text) < _DISTINCTIVE
            or not self._adopt(entry, _offset(entry.line.box, twins[entry].box), fresh, time)
        ]

    def _adopt(
        self, entry: Entry, step: tuple[int, int], fresh: dict[Track, Line], time: float
    ) -> bool:
        """Whether the line is `step` further on; perhaps in pieces, if a pointer covers a part."""
        box = entry.line.box.moved(*step)
        there = [track for track, line in fresh.items() if overlaps(box, line.box)]
        rows = in_rows([fresh[track] for track in there], lambda line: line.box)
        if len(rows) != 1:
            return False
        reading = rows[0][0].with_words([word for line in rows[0] for word in line.words])
        edges = reading.box.left - box.left, reading.box.right - box.right
        if max(map(abs, edges)) > _SLACK + 2 * box.size.height:
            return False
        if extends(entry.line, reading) and edges[1] > _SLACK and reading.words[-1].sure:
            return False
        if contradicts(entry.line, reading, plainly_changed=not any(step)):
            return False
        entry.move(*step, time)
        entry.improve(reading)
        for track in there:
            self._entries[track] = entry
            del fresh[track]
        return True

    def close(self, end: float) -> list[Line]:
        """Every line, with those still on show ending at `end`."""
        return self._finished + [entry.finished(end) for entry in self.shown]


def _is_prose(line: Line) -> bool:
    """A number that grows by a digit is another value, not an unfinished one."""
    return not line.text[-1].isdigit()


def _offset(before: Box, after: Box) -> tuple[int, int]:
    return after.left - before.left, after.top - before.top


def _is_near(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return max(abs(first[0] - second[0]), abs(first[1] - second[1])) <= _SLACK
