"""Damaged files through every reader: a result, or one clear line and nothing left behind."""

import json
import os
import re
from pathlib import Path
from random import Random

import pytest
from helpers import ffmpeg, pictures, streams

from screensr.annotations.file import load_annotations

ROUNDS = int(os.environ.get("SCREENSR_DAMAGE_ROUNDS", 5))
WRONG_VALUES = [None, True, -1, 0, 1.5, 10**30, -1e308, float("nan"), "", "x", "\0", [], [[]], {}]
WRONG_NUMBERS = ["", "-1", "0", "1e999", "nan", "9" * 30, "9" * 5000, "x", "1.5", "[]"]


def _places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [place for key in keys for place in [(value, key), *_places(value[key])]]


def _with_wrong_value(text, random):
    data = json.loads(text)
    holder, key = random.choice(_places(data))
    holder[key] = random.choice(WRONG_VALUES)
    return json.dumps(data)


def damage(content, suffix, random):
    kind, place = random.randrange(4), random.randrange(len(content))
    if kind == 0:
        return content[:place]
    if kind > 1 and suffix == ".json":
        return _with_wrong_value(content, random).encode()
    if kind > 1 and (numbers := list(re.finditer(rb"\d+", content[:3000]))):
        if suffix in (".txt", ".csv", ".toml"):
            start, stop = random.choice(numbers).span()
            return content[:start] + random.choice(WRONG_NUMBERS).encode() + content[stop:]
        place = random.choice(numbers).start()
        return content[:place] + b"9" + content[place + 1 :]
    flipped = bytearray(content)
    for _ in range(random.choice([1, 3, 30])):  # Headers are at either end.
        flipped[int(random.choice([-1, 1]) * random.random() ** 3 * len(content))] = (
            random.randrange(256)
        )
    return bytes(flipped)


def survive(cli, path, *command, result=None):
    """Yields after each run that succeeded."""
    path, content = Path(path), Path(path).read_bytes()
    for seed in range(ROUNDS):
        path.write_bytes(damage(content, path.suffix, Random(f"{path.name}{seed}")))
        before = set(Path().rglob("*"))
        outcome = cli(*command, ok=None)
        if outcome.status:
            outcome.refused()
            assert len(outcome.err) < 600
            assert set(Path().rglob("*")) == before, outcome.err
        else:
            yield outcome
            if result:
                Path(result).unlink()


@pytest.mark.parametrize(
    "suffix", ["mp4", "mkv", "webm", "ts", "gif", "avi", "png", "jpg", "webp", "bmp"]
)
def test_media(cli, suffix):
    is_picture = suffix in ("png", "jpg", "webp", "bmp")
    sound = "" if is_picture or suffix == "gif" else "-f lavfi -i sine=d=1"
    frames = 1 if is_picture else 10
    ffmpeg(f"-f lavfi -i testsrc2=64x48:rate=10 {sound} -frames:v {frames} in.{suffix}")
    out = "out.png" if is_picture else "out.mp4"
    command = ["upscale", f"in.{suffix}", "-o", out, "--model", "bilinear", "--size", "64x48"]
    for _ in survive(cli, f"in.{suffix}", *command, result=out):
        assert 1 <= len(pictures(out)) <= 2 * frames


def test_a_wild_time_in_the_sound_does_not_make_hours_of_silence(cli):
    leap = ["-bsf:a", r"setts=ts=TS+eq(N\,20)*3000/TB"]
    ffmpeg(
        "-f lavfi -i testsrc2=64x48:d=1 -f lavfi -i sine=d=1 -c:a flac -frame_size 1024",
        *leap,
        "in.mkv",
    )
    cli("upscale", "in.mkv", "--model", "bilinear")
    assert [float(s["duration"]) for s in streams("in_upscaled.mp4")] == pytest.approx(
        [1, 1], abs=0.1
    )


@pytest.fixture
def annotations():
    ffmpeg("-f lavfi -i testsrc2=64x48 -frames 1 a.png")
    regions = [
        {"frame": 0, "box": [2, 12 * n, 60, 12 * n + 11], "text": f"Line {n}"} for n in range(3)
    ]
    clip = {"video": "a.png", "width": 64, "height": 48, "regions": regions}
    Path("a.json").write_text(json.dumps({"version": 1, "clips": [clip]}))


@pytest.mark.parametrize(
    "name", ["screensr", "csv", "labelme", "icdar", "ppocrlabel", "coco", "labelstudio"]
)
def test_annotations(cli, annotations, name):
    target = {"screensr": "b.json", "csv": "b.csv"}.get(name, "theirs")
    cli("convert", "a.json", "-o", target, "--to", name)
    files = [p for p in Path(target).glob("*") if p.suffix in (".json", ".txt")] or [Path(target)]
    path = max(files, key=lambda file: file.stat().st_size)
    for _ in survive(cli, path, "convert", path, "-o", "back.json", result="back.json"):
        assert sum(len(clip.regions) for clip in load_annotations(Path("back.json")).clips) <= 3


@pytest.mark.parametrize("victim", ["votes.csv", "conditions.csv", "cer.json"])
def test_votes_and_results(cli, victim):
    Path("votes.csv").write_text("method,vote\n" + "a,-1\nb,2\na,0\nb,3\n" * 3)
    Path("conditions.csv").write_text("condition_name,n,CMOS,std\na,12,-1.5,0.8\nb,30,0.25,1.1\n")
    methods = {name: {"cer": 0.25, "per_qp": {"17": 0.25}} for name in "ab"}
    Path("cer.json").write_text(json.dumps({"version": 1, "methods": methods}))
    command = [
        "score",
        "--votes",
        "votes.csv",
        "--votes",
        "conditions.csv",
        "--cer",
        "cer.json",
        "--json",
    ]
    for outcome in survive(cli, victim, *command):
        for row in outcome.json["methods"].values():
            assert -3 <= row["cmos"] <= 3
            assert row["cer"] >= 0


@pytest.mark.parametrize("name", ["run/model-x3.onnx", "run/model.safetensors"])
def test_models(cli, stored, name):
    ffmpeg("-f lavfi -i testsrc2=16x16 -frames 1 in.png")
    cli("upscale", "in.png", "--model", name, "-o", "right.png")
    for _ in survive(
        cli, name, "upscale", "in.png", "--model", name, "-o", "o.png", result="o.png"
    ):
        assert (pictures("o.png") == pictures("right.png")).all()


def test_recipes():
    from screensr import ScreensrError
    from screensr.training.recipe import RECIPES, load_recipe

    for seed in range(10 * ROUNDS):
        content = damage((RECIPES / "legible.toml").read_bytes(), ".toml", Random(seed))
        Path("r.toml").write_bytes(content)
        try:
            assert load_recipe("r.toml").steps > 0
        except ScreensrError as error:
            assert re.fullmatch(r"r\.toml: .{,500}", str(error))


def test_a_log_of_corrections(cli, annotations):
    change = {"time": 0, "end": 1, "box": [2, 2, 30, 14], "before": "a", "after": "b", "scores": {}}
    log = Path("a.png.corrections.json")
    log.write_text(
        json.dumps({"version": 1, "changes": [change | {"moves": [[0.5, [2, 4, 30, 16]]]}]})
    )
    for _ in survive(cli, log, "compare", "a.png", "a.png", result="compare.html"):
        assert (
            "NaN"
            not in Path("compare.html").read_text().split('id="frames"')[1].split('"pictures"')[0]
        )


@pytest.mark.parametrize("name", ['-at 10:30 it\'s "so" запись 会议 🎥 %d $(x)'])
def test_awkward_paths_go_through_every_command(cli, name):
    folder = f"./{name}"
    cli("synth", "-o", folder, "--clips", 1, "--frames", 2, "--size", "240x120", "--app", "prose")
    listing = Path(folder, "annotations.json").rename(f"{folder}/{name}.json").absolute()
    source = next(Path(folder).glob("*.mp4"))
    listing.write_text(
        listing.read_text().replace(json.dumps(source.name), json.dumps(f"{name}.mp4"))
    )
    source = source.rename(f"{folder}/{name}.mp4").absolute()
    small = Path(cli("degrade", source, "-o", f"{folder}/small", "--qp", 22).out.strip()).absolute()
    large = Path(cli("upscale", small, "-o", f"{folder}/{name} up/").out.strip()).absolute()
    cli("compare", small, large, "-o", f"{folder}/{name}.html")
    assert cli("transcribe", small, "--frame", 0, "--json").json["lines"]
    results = cli("cer", "--annotations", listing, large.parent, "--engine", "tesseract", "--json")
    assert results.json["methods"][f"{name} up"]["cer"] < 0.6
    cli("convert", listing, "-o", f"{folder}/{name}.csv")
    cli("convert", f"{folder}/{name}.csv", "-o", f"{folder}/back.json")
    assert load_annotations(Path(folder, "back.json")).clips[0].video == f"{name}.mp4"
