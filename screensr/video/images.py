"""Screenshots: reading and writing single pictures."""

import base64
import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic
from screensr.core.frame import Pixels, Size
from screensr.video.limits import LIMIT, check_file, check_size

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP")


@dataclass(frozen=True)
class Screenshot:
    rgb: Pixels
    alpha: Pixels | None = None
    icc_profile: bytes | None = None

    def on_white(self) -> Pixels:
        if self.alpha is None:
            return self.rgb
        page = Image.new("RGB", self.rgb.shape[1::-1], "white")
        page.paste(Image.fromarray(self.rgb), mask=Image.fromarray(self.alpha))
        return np.asarray(page)


def read_image(path: Path) -> Screenshot:
    """Upright and in 8 bits."""
    check_file(path)
    with (
        as_user_error(path, ValueError, SyntaxError),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            file = Image.open(path, formats=_FORMATS)
        except UnidentifiedImageError:
            raise ScreensrError(f"{path}: not a PNG, JPEG, WebP or BMP picture") from None
        except Image.DecompressionBombError:
            raise ScreensrError(f"{path}: the picture is too large; {LIMIT}") from None
        with file:
            check_size(path, Size(*file.size))
            if getattr(file, "is_animated", False) and file.format != "MPO":
                raise ScreensrError(f"{path}: an animated picture; convert it to a video first")
            image = ImageOps.exif_transpose(file)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    if image.mode == "I;16":  # Pillow would clip it to 8 bits, not scale it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return Screenshot(np.asarray(image.convert("RGB")), None, profile)
    rgba = np.asarray(image.convert("RGBA"))
    return Screenshot(rgba[..., :3], rgba[..., 3] if rgba[..., 3].min() < 255 else None, profile)


def write_image(path: Path, screenshot: Screenshot, lossless: bool = False) -> None:
    """In the format of the suffix. JPEG has no transparency, so it gets a white page."""
    is_jpeg = path.suffix.lower() in (".jpg", ".jpeg")
    image = Image.fromarray(screenshot.on_white() if is_jpeg else screenshot.rgb)
    if screenshot.alpha is not None and not is_jpeg:
        image.putalpha(Image.fromarray(screenshot.alpha))
    with atomic(path) as draft, as_user_error(path, ValueError):
        image.save(
            draft,
            quality=95,
            lossless=lossless,
            compress_level=2,
            icc_profile=screenshot.icc_profile,
        )


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def picture_url(pixels: Pixels) -> str:
    """Lossless, so that a page shows the true pixels."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "WEBP", lossless=True, method=0, quality=0)
    return data_url("image/webp", file.getvalue())
