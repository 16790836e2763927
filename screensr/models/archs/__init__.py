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
    "ffcir": Architecture("ffcir", "Ffcir", 374_520, "FFCIR: SAFMN with GRN and a Fourier branch"),
    "cspsr": Architecture("cspsr", "Cspsr", 216_288, "IVCL: cross-stage partial blocks"),
    "vacv": Architecture("vacv", "Vacv", 323_112, "VACV: SAFMN with feature repetition"),
    "athena": Architecture("athena", "Athena", 188_736, "ATHENA: three strided paths"),
    "fsrcnn": Architecture("fsrcnn", "Fsrcnn", 24_683, "FSRCNN, a real-time baseline"),
    "rt4ksr": Architecture("rt4ksr", "Rt4ksr", 183_528, "RT4KSR, re-parameterised to run"),
    "rrdb": Architecture("rrdb", "Rrdb", 16_697_987, "Aimanga: Real-ESRGAN's RRDB generator"),
    "vsr-he": Architecture("vsr_he", "VsrHe", 5_222_568, "BVIVSR: a hierarchical transformer"),
    "zenith": Architecture("zenith", "Zenith", 1_880_832, "Zenith: attention over past frames"),
}

HELPERS = {"reader": ("reader", "Reader"), "redraw": ("redraw", "Redraw")}
"""The module and the class of the networks that the same loop trains, but that do not enlarge."""
