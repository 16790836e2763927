"""What `screensr models` shows."""

from typing import NamedTuple

from screensr.inference.catalog import CHAIN, KERNELS, SHIPPED
from screensr.inference.spec import resolve
from screensr.networks.architectures import ARCHITECTURES


class Listing(NamedTuple):
    name: str
    parameters: int
    trained: bool
    """Whether it is ready to use."""
    description: str


def list_models() -> list[Listing]:
    ready = SHIPPED | {CHAIN: "`best` with --correct-text"}
    ready |= dict.fromkeys(KERNELS, "Plain interpolation")
    cards = {name: resolve(name).card(3) for name in ready}
    return [
        *(Listing(n, card.parameters if card else 0, True, ready[n]) for n, card in cards.items()),
        *(Listing(name, a.parameters, False, a.description) for name, a in ARCHITECTURES.items()),
    ]
