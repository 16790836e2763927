"""The architectures. A new one is one file here and one line in the table."""

from collections.abc import Callable

from screensr.models.archs.itsrn import Itsrn
from screensr.models.network import Network

ARCHITECTURES: dict[str, Callable[..., Network]] = {"itsrn": Itsrn}
