"""Rendering and degrading clips, and reading frames by number."""

import json
import random
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from helpers import ffmpeg, pictures, probe, psnr, size_of, streams

from screensr.core.frame import Size
from screensr.synth.apps import APPS
from screensr.synth.desktop import Desktop
from screensr.video.indexed import IndexedVideo


@pytest.mark.parametrize("app", APPS)
def test_each_application_is_repeatable_and_its_boxes_hold_ink(app):
    (pixels, lines), again = (Desktop(5, Size(500, 360), apps=[app]).render() for _ in range(2))
    assert np.array_equal(pixels, again[0])
    assert lines == again[1]
    assert len(lines) > 4
    assert all(np.ptp(pixels[line.box.slices]) > 60 for line in lines)


def test_the_committed_benchmark_has_the_text_that_synth_renders():
    path = Path(__file__).parents[2] / "annotations" / "benchmark.json"
    regions = json.loads(path.read_text("utf-8"))["clips"][0]["regions"]
    desktop = Desktop(0, installed_fonts=False)
    for _ in zip(range(regions[0]["frame"] + 1), desktop.play(), strict=False):
        pass
    rendered = {line.text for line in desktop.render()[1]}
    stored = {region["text"] for region in regions if region["frame"] == regions[0]["frame"]}
    assert len(rendered & stored) > 0.9 * len(stored)  # FreeType's versions wrap lines differently.


def test_stills(cli):
    cli("synth", "-o", "out", "--frames", 1, "--clips", 1, "--size", "320x200")
    assert size_of("out/0000_320x200.png") == (320, 200)
    cli("synth", "-o", "out", "--frames", 1, "--size", "320x200", ok=False).refused("--overwrite")


def test_degrading_follows_the_protocol(bench):
    assert sorted(path.name for path in (bench / "small").iterdir()) == [
        f"000{n}_160x80_30fps_qp{qp}.mp4" for n in (0, 1) for qp in (17, 32)
    ]
    ours = bench / "small" / "0000_160x80_30fps_qp32.mp4"
    assert streams(ours)[0]["codec_name"] == "hevc"
    x265 = "-c:v libx265 -preset fast -x265-params qp=32:bframes=0:ipratio=1:log-level=none"
    source = bench / "0000_480x240_30fps.mp4"
    ffmpeg("-i", source, *f"-vf scale=160:80:flags=lanczos {x265} theirs.mp4".split())
    ffmpeg("-i", source, *"-vf scale=160:80:flags=lanczos -qp 0 clean.mp4".split())
    errors = [psnr(pictures(path), pictures("clean.mp4")) for path in (ours, "theirs.mp4")]
    assert errors[0] == pytest.approx(errors[1], abs=0.3)


def test_a_scene_cut_gets_no_key_frame(cli):
    frames = [Desktop(seed, Size(480, 240)).render()[0] for seed in range(5)]
    Path("cuts.raw").write_bytes(np.stack(frames).tobytes())
    ffmpeg("-f rawvideo -pix_fmt rgb24 -s 480x240 -i cuts.raw -c:v ffv1", "cuts.mkv")
    small = cli("degrade", "cuts.mkv", "-o", "small", "--qp", 32).out.strip()
    assert "".join(f["pict_type"] for f in probe(small, "-show_frames")["frames"]) == "IPPPP"


def test_the_other_protocols(cli, clip):
    command = ["degrade", "-o", "camera", "--protocol", "icme-1"]
    cli(*command, clip, ok=False).refused("cannot encode pictures of 16x12")
    ffmpeg("-i in.mp4 -frames 2 -s 130x96", "odd.mp4")
    assert len(cli(*command, "odd.mp4").out.split()) == 6
    assert size_of("camera/odd_qp37.mp4") == (34, 24)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-g 12 -bf 3"),
        ("a.mp4", "-c:v libx265 -x265-params keyint=12:log-level=none"),
        ("a.mkv", "-g 12 -vf select=gt(mod(n\\,5)\\,1) -fps_mode vfr"),
        ("a.mkv", "-bf 0 -g 12 -bsf:v setts=ts=floor(N/2)*80"),
        ("a.webm", "-c:v libvpx -g 12 -auto-alt-ref 1 -lag-in-frames 8"),
        ("a.ts", "-c:v libx264 -g 12"),
        ("a.avi", "-c:v libx264 -g 12"),
        ("cut.mp4", "-g 12"),
    ],
)
def test_a_frames_number_is_its_place_in_decoding_whatever_the_order_of_asking(name, options):
    ramp = "-f lavfi -i nullsrc=size=64x48:duration=2,geq=20+4*N:128:128 -pix_fmt yuv420p"
    ffmpeg(f"{ramp} {options}", name.replace("cut", "whole"))
    if name == "cut.mp4":  # An edit list hides the frames before the cut.
        ffmpeg("-ss 0.3 -i whole.mp4 -c copy", name)
    expected = pictures(name)[:, 9, 9] * (219 / 255) + 16
    with IndexedVideo(Path(name), recent=2) as footage:
        assert len(footage) == len(expected)
        for number in random.Random(0).sample(range(len(expected)), len(expected)):
            assert footage.frame(number).y[9, 9] == pytest.approx(expected[number], abs=1)


@pytest.mark.parametrize(("script", "letter"), [("cyrillic", "CYRILLIC"), ("greek", "GREEK")])
def test_other_scripts_are_drawn_and_annotated(cli, script, letter):
    shape = ["--frames", 1, "--clips", 1, "--size", "480x240", "--app", "prose"]
    cli("synth", "-o", "out", *shape, "--script", script)
    [clip] = json.loads(Path("out/annotations.json").read_text("utf-8"))["clips"]
    letters = [c for region in clip["regions"] for c in region["text"] if c.isalpha()]
    assert sum(unicodedata.name(c).startswith(letter) for c in letters) > 0.8 * len(letters) > 50


def test_a_script_without_a_font_is_refused(cli):
    cli("synth", "-o", "out", "--script", "korean", ok=False).refused("korean", "--installed-fonts")
