"""Collect the photographs that train and test the camera model, from Debian 12's packages.

python tools/photographs.py FOLDER

Writes FOLDER/train and FOLDER/test. No package is in both. screensr/CREDITS.md has the licences.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

# The packages also hold drawings and gradients, so the photographs are named.
TRAIN = {
    "lomiri-wallpapers-16.04": "Bridge_* Dragonfly_* Picture_* Wine_* aitzgorri_* free_* friends_* "
    "greentock_* life_* picosdeeuropa_* seeding_* sunset_*",
    "lomiri-wallpapers-20.04": "Kleiber_*",
    "mate-backgrounds": "Aqua.* Blinds.* Dune.* Garden.* GreenMeadow.* LadyBird.* RainDrops.* "
    "TwoWings.* YellowFlower.*",
    "stellarium-data": "garching-gl?.png grossmugl_leeberg_crop*.png",
}
TEST = {
    "plasma-workspace-wallpapers": " ".join(
        f"{name}/contents/images/2560x1600.jpg"
        for name in "BytheWater ColdRipple ColorfulCups EveningGlow FallenLeaf Grey OneStandsOut "
        "Path".split()
    )
}


def photographs(packages: dict[str, str]) -> Iterator[tuple[str, Image.Image]]:
    for package, patterns in packages.items():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(folder).glob("*.deb"), folder], check=True)
            for pattern in patterns.split():
                for path in sorted(Path(folder).rglob(pattern)):
                    if path.suffix in (".jpg", ".png") and not path.is_symlink():
                        name = pattern.partition("/")[0] if "/" in pattern else path.stem
                        yield name.replace(".", "-"), without_sky(Image.open(path))


def without_sky(image: Image.Image) -> Image.Image:
    """Stellarium's landscapes have a transparent sky."""
    alpha = np.asarray(image.convert("RGBA"))[..., 3]
    rows = np.flatnonzero((alpha > 0).mean(1) > 0.95).tolist()
    return image.convert("RGB").crop((0, rows[0], image.width, rows[-1] + 1))


def save(image: Image.Image, path: Path, side: int, **options: int) -> None:
    """Shrinking removes the JPEG blocks and the lens's blur, which a model would learn to keep."""
    image = image.copy()
    image.thumbnail((side, side), Image.Resampling.LANCZOS, reducing_gap=None)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    for name, image in photographs(TRAIN):
        for side in (1800, 1000) if image.width > 2 * 1024 or image.height > 1024 else (2048,):
            save(image, target / "train" / f"{name}-{side}.webp", side, quality=94)
    for name, image in photographs(TEST):
        save(image, target / "test" / f"{name}.jpg", 2560, quality=97)
