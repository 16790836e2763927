"""Single pictures and animations."""

import os
from pathlib import Path

import numpy as np
import pytest
from helpers import ffmpeg, pictures, streams, times
from PIL import ExifTags, Image

from screensr.video.images import read_image

PLAIN = ["--model", "lanczos"]
PATTERN = "-f lavfi -i testsrc2=size=64x48:rate=10:duration=3"
BEEP = "-f lavfi -i aevalsrc=if(gt(t\\,2)\\,0.8*sin(2000*t)\\,0):duration=3"


@pytest.mark.parametrize("name", ["in.png", "in.JPG", "in.webp"])
def test_screenshots(cli, name):
    Image.new("RGB", (33, 21), (20, 90, 200)).save(name, quality=100)
    result = np.asarray(Image.open(cli("upscale", name).out.strip())).astype(int)
    assert result.shape == (63, 99, 3)
    assert np.abs(result - (20, 90, 200)).max() <= 4


def test_a_screenshot_keeps_its_transparency_and_is_upright(cli):
    image = Image.new("RGBA", (40, 20), (255, 255, 255, 255))
    image.paste((0, 0, 0, 0), (0, 0, 20, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    image.save("in.png", exif=exif)
    result = Image.open(cli("upscale", "in.png").out.strip())
    assert result.size == (60, 120)
    assert (result.getpixel((30, 5))[3], result.getpixel((30, 110))) == (0, (255,) * 4)


@pytest.mark.parametrize("kind", ["JPEG", "AVIF", "TIFF", "GIF", "QOI", "PPM", "TGA"])
def test_the_content_decides_what_is_a_picture(cli, kind):
    Path("all").mkdir()
    for name in ("a.mp4", "b"):
        Image.new("RGB", (32, 16), "white").save(f"all/{name}", kind)
    cli("upscale", "all", *PLAIN)
    assert [Image.open(f"all/{stem}_upscaled.png").size for stem in "ab"] == [(96, 48)] * 2


@pytest.mark.parametrize("name", ["in.webp", "in.png", "in.avif", "in.gif"])
def test_an_animation_is_a_video(cli, name):
    first, *rest = (Image.new("RGB", (32, 16), (level,) * 3) for level in (0, 120, 240))
    first.save(name, save_all=True, append_images=rest, duration=[100, 200, 700])
    assert cli("upscale", name, *PLAIN).out == "in_upscaled.mp4\n"
    assert times("in_upscaled.mp4") == pytest.approx([0, 0.1, 0.3])
    assert float(streams("in_upscaled.mp4")[0]["duration"]) == pytest.approx(1)
    assert pictures("in_upscaled.mp4")[:, 9, 9].tolist() == pytest.approx([0, 120, 240], abs=3)


@pytest.mark.parametrize(
    ("source", "target"),
    [("in.jpg", "out.png"), ("in.png", "out.jpg"), ("in.tif", "out.png"), ("in.jpg", "out.tif")],
)
def test_exif_date_and_resolution_are_kept(cli, source, target):
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Orientation] = "Maker", 6
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2021:02:03 04:05:06"}
    Image.new("RGB", (32, 16), "white").save(source, exif=exif.tobytes(), dpi=(144, 144))
    os.utime(source, (1e9, 1e9))
    cli("upscale", source, "-o", target, *PLAIN)
    with Image.open(target) as result:
        kept = result.getexif()
        assert (result.size, kept[ExifTags.Base.Make]) == ((48, 96), "Maker")
        assert kept.get(ExifTags.Base.Orientation, 1) == 1
        assert "2021:02:03 04:05:06" in kept.get_ifd(ExifTags.IFD.Exif).values()
        assert tuple(map(float, result.info["dpi"])) == pytest.approx((144, 144), abs=0.1)
    assert os.path.getmtime(target) == 1e9


@pytest.mark.parametrize("target", ["out.png", "out.webp", "out.tif"])
def test_a_lossless_picture_keeps_every_pixels_colour(cli, target):
    noise = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    Image.fromarray(noise).save("in.png")
    cli("upscale", "in.png", "-o", target, "--scale", 1, *PLAIN)
    assert np.array_equal(Image.open(target), noise)


def test_video_options_are_named_as_unused(cli):
    Image.new("RGB", (8, 8)).save("in.png")
    assert (
        "no use for --start, --crf"
        in cli("upscale", "in.png", "--crf", 9, "--start", 1, *PLAIN).err
    )


def drawn_in_alpha(*levels):
    """A bar of each grey level, on a transparent ground of the first."""
    image = Image.new("RGBA", (48, 24), (*[levels[0]] * 3, 0))
    for number, level in enumerate(levels):
        image.paste((level, level, level, 255), (4 + 16 * number, 8, 12 + 16 * number, 16))
    return image


@pytest.mark.parametrize("levels", [(255,), (0,), (255, 0), (128,)])
def test_text_on_transparency_stays_visible(cli, levels):
    image = drawn_in_alpha(*levels)
    image.save("in.png")
    ffmpeg("-i in.png -c:v qtrle in.mov")
    cli("upscale", "in.mov", "--scale", 1, *PLAIN)
    for flat in (read_image(Path("in.png")).flattened()[..., 0], pictures("in_upscaled.mp4")[0]):
        assert all(abs(int(flat[2, 2]) - level) > 100 for level in levels)
        assert int(flat[12, 8]) == pytest.approx(levels[0], abs=3)
    result = Image.open(cli("upscale", "in.png", *PLAIN).out.strip())
    assert result.getpixel((24, 36)) == pytest.approx(image.getpixel((8, 12)), abs=2)
    assert result.getpixel((2, 2))[3] == 0
