"""The two challenges' scores."""

import math

from screensr.core.errors import ScreensrError

# For each scale: the weight of quality, and the WS-PSNR that counts as 0 and as 1. The paper's
# text gives a weight of 0.5 for both, but its table for ×2 was computed with 0.3.
_ICIP = {2: (0.3, 28.743, 31.0), 4: (0.5, 27.790, 30.0)}
_REAL_TIME = 0.016


def icme_score(cmos: float, cer: float) -> float:
    """Eq. 1 of the ICME 2025 report. Lower is better."""
    if not -3 <= cmos <= 3:
        raise ScreensrError(f"CMOS {cmos:g}: must be from -3 to 3")
    if not 0 <= cer <= 2:
        raise ScreensrError(f"CER {cer:g}: must be a rate such as 0.215, not a percentage")
    return (cmos / -3 + cer) / 2


def icip_score(ws_psnr: float, runtime: float, scale: int) -> float:
    """Q of the ICIP 2024 report; `runtime` is in seconds for a 2K frame. Higher is better."""
    if scale not in _ICIP:
        raise ScreensrError(f"scale {scale}: the score Q is defined for 2 and 4")
    if not (0 <= runtime < math.inf and 0 <= ws_psnr < math.inf):
        raise ScreensrError("the WS-PSNR and the runtime must be numbers of 0 or more")
    weight, lowest, highest = _ICIP[scale]
    speed = min(1.0, math.exp(30 * (_REAL_TIME - runtime)))
    return 100 * (weight * (ws_psnr - lowest) / (highest - lowest) + (1 - weight) * speed)
