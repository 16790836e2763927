"""Running a network on one tile, and doing so with ONNX Runtime."""

import json
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Pixels
from screensr.core.ort import Session, open_session
from screensr.inference.catalog import doubt_name, gain_name, stem_of
from screensr.inference.softening import softened
from screensr.networks.card import FORMAT_VERSION, METADATA_KEY, Card
from screensr.networks.checksum import verify_checksum

GAIN_CELL = 12

type Planes = tuple[Pixels, ...]


class Engine(Protocol):
    """A network at one scale. It holds no state, and many threads may call it at once.

    A tile is Y'CbCr of shape (H, W, 3 × frames), with sides that are multiples of 2 × stride.
    """

    card: Card

    @property
    def on_gpu(self) -> bool: ...

    @property
    def has_doubt(self) -> bool: ...

    @property
    def has_gain(self) -> bool: ...

    def run(self, tile: Pixels) -> Planes:
        """Luma of shape (scale × H, scale × W), and two chroma planes with sides half as long."""

    def doubt(self, tile: Pixels) -> Pixels:
        """(H / stride, W / stride), where 255 is certain error."""

    def gain(self, luma: Pixels) -> NDArray[np.float32]:
        """The predicted fall in squared error, in levels², if each 12×12 cell is restored."""


class OnnxEngine:
    on_gpu = False

    def __init__(self, path: Path) -> None:
        verify_checksum(path)
        self._path, self._session = path, open_session(path)
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise ScreensrError(f"{path}: not a model written by screensr train or export")
        with as_user_error(path, ValueError, TypeError, KeyError):
            fields = json.loads(metadata[METADATA_KEY])
            if fields["version"] > FORMAT_VERSION:
                raise ScreensrError(f"{path}: written by a newer screensr; upgrade to read it")
            self.card = Card(**fields)
            if not self.card.is_local:
                raise ValueError("looks beyond its neighbourhood; give the checkpoint instead")
        self._gain = self._beside(gain_name(stem_of(path))) if self.card.scale == 1 else None
        self.has_gain = self._gain is not None

    @property
    def has_doubt(self) -> bool:
        return self._doubt is not None

    def run(self, tile: Pixels) -> Planes:
        if self.card.scale == 1 and self._doubt is self._session:
            luma, chroma, doubt = self._call(self._session, ["luma", "chroma", "doubt"], tile)
            return softened(tile, luma[0, 0], doubt[0, 0]), *chroma[0]
        luma, chroma = self._call(self._session, ["luma", "chroma"], tile)
        return luma[0, 0], *chroma[0]

    def doubt(self, tile: Pixels) -> Pixels:
        assert self._doubt is not None
        return np.asarray(self._call(self._doubt, ["doubt"], tile)[0][0, 0])

    def gain(self, luma: Pixels) -> NDArray[np.float32]:
        assert self._gain is not None
        return np.asarray(self._call(self._gain, ["gain"], luma[None])[0][0, 0])

    @cached_property
    def _doubt(self) -> Session | None:
        """Models of screensr 0.3 have their doubt in a file of its own."""
        if any(output.name == "doubt" for output in self._session.get_outputs()):
            return self._session
        return self._beside(doubt_name(stem_of(self._path)))

    def _beside(self, name: str) -> Session | None:
        if not (path := self._path.with_name(name)).is_file():
            return None
        verify_checksum(path)
        return open_session(path)

    def _call(self, session: Session, outputs: list[str], pixels: Pixels) -> list[np.ndarray]:
        inputs = {session.get_inputs()[0].name: np.ascontiguousarray(pixels[None])}
        with as_user_error(self._path, Exception):  # ONNX Runtime's errors share no narrower base.
            return list(session.run(outputs, inputs))
