"""Running a network on a tile, on the CPU."""

import json
from pathlib import Path
from typing import Protocol

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.frame import Pixels
from screensr.core.ort import open_session
from screensr.networks.card import FORMAT_VERSION, METADATA_KEY, Card
from screensr.networks.checksum import verify_checksum


class Engine(Protocol):
    card: Card

    def run(self, tile: Pixels) -> tuple[Pixels, Pixels, Pixels]:
        """(H, W, 3) with even sides to enlarged 4:2:0 planes. May be called from many threads."""


class OnnxEngine:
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

    def run(self, tile: Pixels) -> tuple[Pixels, Pixels, Pixels]:
        with as_user_error(self._path, Exception):  # ONNX Runtime's errors share no narrower base.
            luma, chroma = self._session.run(None, {"small": tile[None].copy()})
        return luma[0, 0], chroma[0, 0], chroma[0, 1]
