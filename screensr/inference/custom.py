"""A user's own model: a Python object, or "package.module:name"."""

import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from textwrap import shorten
from typing import Any

import numpy as np

from screensr.core.errors import ScreensrError
from screensr.core.frame import Frame, Pixels, Size
from screensr.core.machine import torch_device
from screensr.inference.canvas import Pending
from screensr.inference.session import Settings
from screensr.video.convert import from_rgb, to_rgb, with_matrix

IMPORT_PATH = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


@contextmanager
def _reported(name: str) -> Iterator[None]:
    """One line for the command line. In Python, the cause keeps its traceback."""
    try:
        yield
    except Exception as error:  # The user's code may raise anything.
        cause = shorten(str(error), 300)
        raise ScreensrError(f"{name}: {type(error).__name__}: {cause}") from error


def import_model(path: str, folder: str) -> Callable[..., Any]:
    """As `python -m` run in `folder` would find it."""
    # It stays on the path, since the module may import its neighbours later.
    if folder not in map(os.path.abspath, sys.path):
        sys.path.insert(0, folder)
    with _reported(path):
        found: Callable[..., Any] = pkgutil.resolve_name(path)
    if not callable(found):
        raise ScreensrError(f"{path}: not a class or a function")
    return found


def _is_module(value: object) -> bool:
    """Without importing torch: nobody can have made a module unless it is there already."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


class CustomSession:
    """Gives the model every frame, in order, as RGB. `source` makes the model, or is a module."""

    def __init__(self, name: str, source: Callable[..., Any], settings: Settings) -> None:
        self._name, self._source, self._device = name, source, settings.device
        self._enlarge, self._is_fresh = self._open(), True

    def submit(self, frame: Frame, size: Size, subsample: bool) -> Pending:
        self._is_fresh, small = False, to_rgb(frame)
        with _reported(self._name):
            large = self._enlarge(small)
        is_rgb = isinstance(large, np.ndarray) and large.shape[2:] == (3,)
        if not is_rgb or large.dtype != np.uint8:
            raise ScreensrError(f"{self._name}: must return a uint8 (height, width, 3) array")
        if large.shape[0] < small.shape[0] or large.shape[1] < small.shape[1]:
            raise ScreensrError(f"{self._name}: returned less than the {frame.size} it was given")
        planes = with_matrix(from_rgb(large), frame.color).planes
        result = replace(frame.with_planes(planes), unchanged=False)
        return lambda: result

    def reset(self) -> None:
        if not self._is_fresh:
            self._enlarge, self._is_fresh = self._open(), True

    def _open(self) -> Callable[[Pixels], Any]:
        with _reported(self._name):
            model: Any = self._source if _is_module(self._source) else self._source()
        if _is_module(model):
            from screensr.inference.torch_engine import on_rgb

            device = torch_device(self._device)
            with _reported(self._name):
                return on_rgb(model, device, shared=model is self._source)
        if not callable(model):
            kind = type(model).__name__
            raise ScreensrError(f"{self._name}: must return a callable or a module, not {kind}")
        enlarge: Callable[[Pixels], Any] = model
        return enlarge
