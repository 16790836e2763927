"""Reads the tensors in another project's checkpoint, and never runs code from it."""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import torch
from safetensors.torch import load_file

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_STORAGE_DTYPES = {
    "DoubleStorage": torch.float64,
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ShortStorage": torch.int16,
    "CharStorage": torch.int8,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


def read_tensors(path: Path) -> dict[str, Any]:
    """The dictionary, perhaps nested, in a safetensors or `torch.save` file, on the CPU.

    Raises `pickle.UnpicklingError` if the file holds objects other than tensors and plain values.
    """
    if path.suffix == ".safetensors":
        return load_file(path)
    if zipfile.is_zipfile(path):
        state: dict[str, Any] = torch.load(path, "cpu", weights_only=True)
        return state
    with path.open("rb") as file:
        return _read_legacy(file)


class _View(NamedTuple):
    """A tensor whose values come later in the file."""

    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _LegacyUnpickler(pickle.Unpickler):
    """Gives the file stand-ins that only record their arguments, in place of torch's functions."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, encoding="latin1")  # Python 2 wrote many of these files.
        self.dtypes: dict[str, torch.dtype] = {}

    def find_class(self, module: str, name: str) -> object:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda *arguments: _View(*arguments[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda view, *_: view
            case "torch" | "torch.cuda", _ if name in _STORAGE_DTYPES:
                return name
        raise pickle.UnpicklingError(f"{module}.{name} is not a tensor")

    def persistent_load(self, saved: Any) -> str:
        match saved:
            case "storage", str(kind), str(key), _, _, None:
                self.dtypes[key] = _STORAGE_DTYPES[kind]
                return key
        raise pickle.UnpicklingError("not a tensor's storage")


def _read_legacy(file: BinaryIO) -> dict[str, Any]:
    """The format from before PyTorch 1.6, which torch reads only by running the file's code.

    It is five pickles, and then each storage as a 64-bit count and that many values.
    """
    if _LegacyUnpickler(file).load() != _LEGACY_MAGIC:
        raise ValueError("not a PyTorch file")
    _version, _system = _LegacyUnpickler(file).load(), _LegacyUnpickler(file).load()
    unpickler = _LegacyUnpickler(file)
    state = unpickler.load()
    storages = {}
    for key in _LegacyUnpickler(file).load():
        dtype = unpickler.dtypes[key]
        raw = bytearray(file.read(int.from_bytes(file.read(8), "little") * dtype.itemsize))
        storages[key] = torch.frombuffer(raw, dtype=dtype) if raw else torch.empty(0, dtype=dtype)

    def filled(value: Any) -> Any:
        if isinstance(value, _View):  # as_strided refuses a view that leaves its storage.
            return storages[value.storage].as_strided(value.shape, value.strides, value.offset)
        return {k: filled(v) for k, v in value.items()} if isinstance(value, dict) else value

    return dict(filled(state))
