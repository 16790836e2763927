"""Labelling with no page: OCR's proposals, on the frames that the page would suggest."""

import logging
from collections.abc import Callable

from screensr.core.errors import ScreensrError
from screensr.web.labelling.assistant import OcrAssistant
from screensr.web.labelling.clips import Clips
from screensr.web.labelling.edits import identify
from screensr.web.labelling.store import AnnotationStore

log = logging.getLogger(__name__)


def label_automatically(
    store: AnnotationStore,
    clips: Clips,
    assistant: OcrAssistant,
    frames: int,
    progress: Callable[[int, int], None],
) -> tuple[int, int]:
    """Bring each clip up to `frames` annotated frames. A clip that cannot be read is logged.

    Returns how many regions were added, and how many clips failed.
    """
    assistant.open()  # A missing engine is no fault of any one clip.
    added = failed = 0
    for number, video in enumerate(clips.paths):
        progress(number, len(clips.paths))
        try:
            clip, taken = clips.open(number), clips.annotated_frames(number)
            wanted = frames - len(taken)
            chosen = clip.suggest(taken, wanted, only_novel=False) if wanted > 0 else []
            found = {n: assistant.propose(clip.frame(n), []) for n in sorted(chosen)}
        except ScreensrError as error:
            log.error(str(error))
            failed += 1
            continue
        with store.writing():
            taken = clips.annotated_frames(number)  # Someone may have annotated one meanwhile.
            new = {
                frame: identify(value.on_frame(frame) for value in values)
                for frame, values in found.items()
                if values and frame not in taken
            }
            if new:
                store.save({video: (clip.size, new)})
        added += sum(map(len, new.values()))
        if not new and not taken:
            log.warning(f"{video}: OCR finds no text that it can read")
    return added, failed
