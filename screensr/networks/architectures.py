"""The architectures. A new one is one file here and one line in the table."""

from typing import NamedTuple


class Architecture(NamedTuple):
    """Listed without importing torch. A test holds `parameters` to what its recipe builds."""

    module: str
    class_name: str
    parameters: int
    description: str


ARCHITECTURES = {
    "itsrn": Architecture("itsrn", "Itsrn", 22_619_266, "ITSRN at its paper's size"),
    "ffcir": Architecture(
        "challenge.ffcir", "Ffcir", 374_520, "FFCIR: SAFMN with GRN and a Fourier branch"
    ),
    "cspsr": Architecture("challenge.cspsr", "Cspsr", 216_288, "IVCL: cross-stage partial blocks"),
    "vacv": Architecture("challenge.vacv", "Vacv", 323_112, "VACV: SAFMN with feature repetition"),
    "athena": Architecture("challenge.athena", "Athena", 188_736, "ATHENA: three strided paths"),
    "fsrcnn": Architecture("challenge.fsrcnn", "Fsrcnn", 24_683, "FSRCNN, a real-time baseline"),
    "rt4ksr": Architecture(
        "challenge.rt4ksr", "Rt4ksr", 183_528, "RT4KSR, re-parameterised to run"
    ),
    "rrdb": Architecture(
        "challenge.rrdb", "Rrdb", 16_697_987, "Aimanga: Real-ESRGAN's RRDB generator"
    ),
    "vsr-he": Architecture(
        "challenge.vsr_he", "VsrHe", 5_222_568, "BVIVSR: a hierarchical transformer"
    ),
    "zenith": Architecture(
        "challenge.zenith", "Zenith", 1_880_832, "Zenith: attention over past frames"
    ),
}

HELPERS = {
    "reader": ("reader", "Reader"),
    "recogniser": ("recogniser", "Recogniser"),
    "small-recogniser": ("small_recogniser", "SmallRecogniser"),
    "redraw": ("redraw", "Redraw"),
}
"""The module and the class of the networks that the same loop trains, but that do not enlarge."""
