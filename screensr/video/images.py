"""Screenshots: reading and writing single pictures."""

import base64
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, PngImagePlugin, UnidentifiedImageError

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic, picture_formats
from screensr.core.frame import Pixels, Size
from screensr.video.limits import LIMIT, check_file, check_size
from screensr.video.transparency import flatten, page_level

JPEG_SUFFIXES = (".jpg", ".jpeg", ".jfif")
_PIXEL_DIMENSIONS = (ExifTags.Base.ExifImageWidth, ExifTags.Base.ExifImageHeight)
_DESCRIPTIVE_TAGS = {
    ExifTags.Base[name]
    for name in "ImageDescription Make Model Software DateTime Artist Copyright".split()
} | {ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo}
_COMMENT = "screensr"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Screenshot:
    """A picture, (height, width, 3) and optionally (height, width), with what its file said."""

    rgb: Pixels
    alpha: Pixels | None = None
    icc_profile: bytes | None = None
    exif: bytes = b""
    dpi: tuple[float, float] | None = None
    texts: Mapping[str, str] = field(default_factory=dict)
    """A PNG's own notes, such as its creation time."""
    lossy: bool = False

    def flattened(self) -> Pixels:
        """Opaque, on a page against which its text can be read."""
        if self.alpha is None:
            return self.rgb
        return flatten(self.rgb, self.alpha, page_level(self.rgb, self.alpha))


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    check_file(path)
    # Each of Pillow's decoders has its own exceptions for a damaged file.
    with warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(path, formats=picture_formats()) as file:
                yield file
        except ScreensrError, MemoryError:
            raise
        except UnidentifiedImageError:
            raise ScreensrError(f"{path}: not a picture") from None
        except Image.DecompressionBombError:
            raise ScreensrError(f"{path}: the picture is too large; {LIMIT}") from None
        except Exception as error:
            raise ScreensrError(f"{path}: {shorten(str(error), 200) or 'damaged'}") from error


def read_image(path: Path) -> Screenshot:
    """Upright and in 8 bits."""
    with _opened(path) as file:
        check_size(path, Size(*file.size))
        if file.format in ("TIFF", "DCX") and getattr(file, "is_animated", False):
            log.warning(f"{path}: only the first of its pages is read")
        image = ImageOps.exif_transpose(file)
        profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
        rgba = np.asarray(
            _in_8_bits(image).convert("RGBA" if image.has_transparency_data else "RGB")
        )
        dpi = tuple(map(float, image.info.get("dpi", ())))
        return Screenshot(
            rgba[..., :3],
            rgba[..., 3] if rgba.shape[2] == 4 and rgba[..., 3].min() < 255 else None,
            profile,
            _exif(file if file.format == "TIFF" else image),
            (dpi[0], dpi[1]) if len(dpi) == 2 and all(1 < d < 65_536 for d in dpi) else None,
            {
                k: image.info[k]
                for k in getattr(file, "text", ())
                if k in image.info and _is_note(k)
            },
            file.format in ("JPEG", "MPO"),
        )


def _is_note(key: str) -> bool:
    return key != _COMMENT and not key.startswith("Raw profile")


def _in_8_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deeper grey, not scale it."""
    if image.mode != "F" and not image.mode.startswith("I"):
        return image
    white = 1 if image.mode == "F" else 65_535
    return Image.fromarray(
        (np.asarray(image) * (255 / white)).round().clip(0, 255).astype(np.uint8)
    )


def _exif(image: Image.Image) -> bytes:
    """Without a thumbnail or a size, which would be the old picture's. Empty if it is damaged."""
    with suppress(Exception):
        exif = image.getexif()
        if image.format == "TIFF":  # Its other tags describe how the pixels are stored.
            for tag in set(exif) - _DESCRIPTIVE_TAGS:
                del exif[tag]
        for tag in _PIXEL_DIMENSIONS if ExifTags.IFD.Exif in exif else ():
            exif.get_ifd(ExifTags.IFD.Exif).pop(tag, None)
        return exif.tobytes() if exif else b""
    return b""


def read_comment(path: Path) -> str:
    """The one that `write_image` stored."""
    with _opened(path) as file:
        comment = file.info.get(_COMMENT) or file.info.get("comment", "")
    return comment.decode(errors="replace") if isinstance(comment, bytes) else str(comment)


def write_image(
    path: Path, screenshot: Screenshot, lossless: bool = False, comment: str = ""
) -> None:
    """In the format of the suffix. JPEG has no transparency, so it is flattened."""
    suffix = path.suffix.lower()
    is_opaque = suffix in (*JPEG_SUFFIXES, ".bmp")
    image = Image.fromarray(screenshot.flattened() if is_opaque else screenshot.rgb)
    if screenshot.alpha is not None and not is_opaque:
        image.putalpha(Image.fromarray(screenshot.alpha))
    notes = PngImagePlugin.PngInfo()
    for key, text in {**screenshot.texts, **({_COMMENT: comment} if comment else {})}.items():
        notes.add_text(key, text)
    options: dict[str, Any] = {"dpi": screenshot.dpi} if screenshot.dpi else {}
    if suffix in (".tif", ".tiff"):
        options["compression"] = None if screenshot.exif else "tiff_lzw"
    else:
        options |= {"quality": 95, "subsampling": "4:4:4", "comment": comment}
    with atomic(path) as draft, as_user_error(path, ValueError):
        image.save(
            draft,
            lossless=lossless,
            compress_level=2,
            icc_profile=screenshot.icc_profile,
            exif=screenshot.exif,
            pnginfo=notes,
            **options,
        )


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def picture_url(pixels: Pixels) -> str:
    """Lossless, so that a page shows the true pixels."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "WEBP", lossless=True, method=0, quality=0)
    return data_url("image/webp", file.getvalue())
