"""A table of names whose values are imported on first use."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name


class LazyTable[Value](Mapping[str, Value]):
    """Maps each name to the object at a "module:attribute" path.

    Listing the names, or asking whether one is there, imports nothing. A path that starts with
    a dot is relative to `package`.

    >>> writers = LazyTable({"json": "json:dumps", "mail": ".utils:quote"}, "email")
    >>> writers["json"]([1])
    '[1]'
    """

    def __init__(self, paths: Mapping[str, str], package: str = "") -> None:
        self._paths = {
            name: package + path if path.startswith(".") else path for name, path in paths.items()
        }

    def __getitem__(self, name: str) -> Value:
        value: Value = resolve_name(self._paths[name])
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
