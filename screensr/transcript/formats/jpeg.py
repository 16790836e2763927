"""A slide's picture, as the formats that hold pictures store it."""

import io

from PIL import Image

from screensr.core.frame import Pixels


def jpeg(rgb: Pixels) -> bytes:
    """With full chroma, which coloured text needs."""
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=88, subsampling=0)
    return file.getvalue()
