"""What a result was made from. It is stored in the result, and holds no path."""

import hashlib
import json
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from screensr.core.errors import ScreensrError
from screensr.core.files import is_image
from screensr.core.frame import Box
from screensr.jobs.options import Options
from screensr.video.join import read_tag

_PREFIX = "screensr "
_LONGEST_NAME = 12 * 6
"""In bytes of JSON. A MOV's tag may have 255."""

type Record = dict[str, str]


def record_of(digest: str, options: Options) -> Record:
    """All that decides a result's content, by the name that a message gives it. `digest` is the
    input's. The device matters only by rounding."""
    values = {field.name: getattr(options, field.name) for field in fields(options)}
    values |= {"model": options.spec.digest(), "correct_text": options.correction}
    del values["device"]
    return {"input": digest} | {f"`{name}`": _hash(str(value)) for name, value in values.items()}


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def signature(record: Record) -> str:
    return _hash(json.dumps(record))


class Provenance(NamedTuple):
    signature: str
    """Of the input's content and the options."""
    model: str
    crop: Box | None
    origin: float
    """The time of the source's frames that became the result's time zero."""

    @classmethod
    def of(cls, record: Record, options: Options, origin: float = 0) -> Provenance:
        name = options.spec.name
        while len(json.dumps(name)) > _LONGEST_NAME:
            name = name[:-1]
        return cls(signature(record), name, Box(*options.crop) if options.crop else None, origin)

    @property
    def tag(self) -> str:
        return _PREFIX + json.dumps(self, separators=(",", ":"))


def read_provenance(path: Path) -> Provenance | None:
    """None for a file that screensr did not write, and for a picture other than PNG or JPEG."""
    with suppress(ScreensrError, ValueError, TypeError, OverflowError, RecursionError):
        if is_image(path):
            from screensr.video.images import read_comment

            tag = read_comment(path)
        else:
            tag = read_tag(path)
        if tag.startswith(_PREFIX):
            signature, model, crop, origin = json.loads(tag.removeprefix(_PREFIX))
            box = Box(*map(int, crop)) if crop else None
            return Provenance(str(signature), str(model), box, float(origin))
    return None
