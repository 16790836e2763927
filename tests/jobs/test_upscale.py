"""`screensr upscale` on files: what survives, and what is refused."""

import random
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SCREENSR, beep_time, ffmpeg, pictures, probe, psnr, size_of, streams, times
from PIL import Image

import screensr

PATTERN = "-f lavfi -i testsrc2=size=64x48:rate=10:duration=3"
BEEP = "-f lavfi -i aevalsrc=if(gt(t\\,2)\\,0.8*sin(2000*t)\\,0):duration=3"


def files():
    return sorted(path.name for path in Path().iterdir())


def test_default_output_is_beside_the_input_and_plays_anywhere(cli, clip, page):
    before = clip.read_bytes()
    assert cli("upscale", clip).out == "in_upscaled.mp4\n"
    assert files() == ["in.mp4", "in_upscaled.mp4"]
    assert clip.read_bytes() == before
    [video] = streams("in_upscaled.mp4")
    assert (video["codec_tag_string"], video["pix_fmt"]) == ("avc1", "yuv420p")
    assert video["level"] <= 52
    content = Path("in_upscaled.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    page.goto(Path("in_upscaled.mp4").absolute().as_uri())
    page.wait_for_function("() => document.querySelector('video').videoWidth === 192")


def test_python_api_reports_progress(clip):
    seen = []
    result = screensr.upscale_video("in.mp4", "out.mkv", progress=lambda *done: seen.append(done))
    assert (result, size_of(result)) == (Path("out.mkv"), (192, 144))
    assert seen == [(n, 20) for n in range(21)]


def test_neither_help_nor_upscaling_imports_more_than_it_needs(clip):
    script = (
        "import sys, screensr.cli.main; assert 'numpy' not in sys.modules;"
        "screensr.upscale_video('in.mp4', device='cpu'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--scale 2", (128, 96)),
        ("--scale 4", (256, 192)),
        ("--scale 1.5", (96, 72)),
        ("--size 300x200", (300, 200)),
        ("--crop 3,5,34,25", (94, 60)),
        ("--model bicubic --codec h265", (192, 144)),
        ("--model bilinear --codec av1 --crf 40", (192, 144)),
        ("--model lanczos --codec vp9 --speed slow", (192, 144)),
    ],
)
def test_options(cli, clip, options, size):
    result = cli("upscale", clip, *options.split()).out.strip()
    assert size_of(result) == size
    assert times(result) == times(clip)


def test_default_scale_is_lowered_to_fit_4k(cli):
    Image.new("RGB", (1920, 1080), "white").save("big.png")
    assert "3840x2160" in cli("upscale", "big.png").err
    assert Image.open("big_upscaled.png").size == (3840, 2160)


def test_lossless_holds_exactly_what_push_gives(cli, clip):
    import av

    cli("upscale", clip, "-o", "out.mkv", "--lossless")
    upscaler = screensr.Upscaler()
    with av.open("in.mp4") as small, av.open("out.mkv") as large:
        for before, after in zip(small.decode(video=0), large.decode(video=0), strict=True):
            assert np.array_equal(upscaler.push(before).to_ndarray(), after.to_ndarray())


@pytest.mark.parametrize(
    ("source", "sound", "target"),
    [
        ("in.mp4", "aac", "out.mp4"),
        ("in.mp4", "aac", "out.mkv"),
        ("in.mkv", "libvorbis", "out.mp4"),
        ("in.mkv", "libopus", "out.mkv"),
        ("in.mov", "pcm_s16le", "out.webm"),
    ],
)
def test_variable_rate_keeps_its_times_and_its_sound(cli, source, sound, target):
    uneven = "-vf select=not(between(n\\,4\\,17)) -fps_mode vfr"
    ffmpeg(f"{PATTERN} {BEEP} -map 1 -map 0 {uneven} -pix_fmt yuv420p -c:a {sound}", source)
    cli("upscale", source, "-o", target, "--model", "lanczos")
    assert times(target) == pytest.approx(times(source), abs=0.002)
    assert beep_time(target) == pytest.approx(beep_time(source), abs=0.02)
    if target.endswith("mp4"):
        assert streams(target)[1]["codec_name"] == "aac"


def test_a_gap_in_converted_sound_does_not_shift_the_rest(cli):
    gap = "-af aselect=not(between(t\\,0.5\\,1.5))"
    ffmpeg(f"{PATTERN} {BEEP} {gap} -pix_fmt yuv420p -c:a pcm_s16le", "in.mkv")
    assert beep_time(cli("upscale", "in.mkv").out.strip()) == pytest.approx(2, abs=0.03)


def test_repeated_timestamps_lose_no_frame(cli):
    ffmpeg(f"{PATTERN} -bf 0 -bsf:v setts=ts=floor(N/3)*300 -pix_fmt yuv420p", "in.mkv")
    assert len(set(times("in.mkv"))) == 10
    result = times(cli("upscale", "in.mkv").out.strip())
    assert len(set(result)) == 30
    assert result == pytest.approx(times("in.mkv"), abs=0.003)


@pytest.mark.parametrize("name", ["in.avi", "in.h264", "in.ts", "in.gif", "in.flv", "in.webm"])
def test_containers_with_odd_clocks(cli, name):
    ffmpeg(PATTERN + (" -c:v libx264" if name == "in.avi" else ""), name)
    result = cli("upscale", name, "--model", "lanczos", "--scale", 1, "--lossless")
    assert result.err == ""
    assert np.diff(times("in_upscaled.mp4")) == pytest.approx([0.1] * 29, abs=0.002)
    assert psnr(pictures("in_upscaled.mp4")[:, 40:], pictures(name)[:, 40:]) > 18


@pytest.mark.parametrize(("source", "target"), [("in.mkv", "out.mp4"), ("in.mp4", "out.mkv")])
def test_subtitles_chapters_and_titles_survive_a_trim(cli, source, target):
    Path("s.srt").write_text(
        "1\n00:00:00,100 --> 00:00:00,400\ngone\n\n2\n00:00:00,700 --> 00:00:01,800\nGrüße\n",
        "utf-8",
    )
    chapter = "[CHAPTER]\nTIMEBASE=1/1000\nSTART={}\nEND={}\ntitle={}\n".format
    Path("m.txt").write_text(
        f";FFMETADATA1\ntitle=Talk\n{chapter(0, 1500, 'One')}{chapter(1500, 3000, 'Two')}"
    )
    codec = "mov_text" if source.endswith("mp4") else "srt"
    extras = f"-i s.srt -i m.txt -map_metadata 3 -metadata:s:a language=deu -c:s {codec}"
    ffmpeg(f"{PATTERN} {BEEP} {extras} -pix_fmt yuv420p", source)
    start = float(times(source)[0])
    cli("upscale", source, "-o", target, "--start", 1, "--end", "0:02.5", "--model", "lanczos")
    assert times(target)[-1] == pytest.approx(1.4 + start, abs=0.03)
    assert beep_time(target) == pytest.approx(beep_time(source) - 1, abs=0.03)
    subtitles = ffmpeg("-i", target, "-f", "srt", "-").decode()
    assert "Grüße" in subtitles
    assert "00:00:00,000 --> 00:00:00,8" in subtitles
    assert "gone" not in subtitles
    found = probe(target, "-show_chapters", "-show_format")
    chapters = [(c["tags"]["title"], round(float(c["start_time"]), 1)) for c in found["chapters"]]
    assert chapters == [("One", 0), ("Two", 0.5)]
    assert found["format"]["tags"]["title"] == "Talk"
    assert streams(target)[1]["tags"]["language"] == "deu"


def test_a_data_stream_is_no_obstacle(cli):
    ffmpeg(f"{BEEP} {PATTERN} -map 0 -map 1 -timecode 01:00:00:00 -pix_fmt yuv420p", "in.mp4")
    assert [s["codec_type"] for s in streams("in.mp4")] == ["audio", "video", "data"]
    assert len(times(cli("upscale", "in.mp4", "--model", "lanczos").out.strip())) == 30


def test_a_trim_starts_with_the_frame_that_is_on_show(cli):
    ffmpeg(f"{PATTERN} -vf select=eq(n\\,0)+gt(n\\,19) -fps_mode vfr -pix_fmt yuv420p", "in.mp4")
    cli("upscale", "in.mp4", "--start", 1.5, "--end", 2.2, "--model", "lanczos")
    assert times("in_upscaled.mp4") == pytest.approx([0, 0.5, 0.6])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_and_pixel_aspect_look_the_same(cli, degrees):
    ffmpeg(f"{PATTERN} -vf setsar=4/3 -t 0.3 -pix_fmt yuv420p", "flat.mp4")
    import av

    with av.open("flat.mp4") as flat, av.open("in.mp4", "w") as turned:
        stream = turned.add_stream_from_template(flat.streams.video[0])
        stream.set_display_rotation(degrees)
        for packet in flat.demux():
            if packet.size:
                packet.stream = stream
                turned.mux(packet)
    cli("upscale", "in.mp4", "--scale", 1, "--model", "lanczos", "--lossless")
    size = (64, 48) if degrees == 180 else (48, 64)
    assert np.array_equal(pictures("in_upscaled.mp4"), pictures("in.mp4", size))
    assert streams("in_upscaled.mp4")[0]["sample_aspect_ratio"] == (
        "4:3" if degrees == 180 else "3:4"
    )


@pytest.mark.parametrize(
    "coding",
    [
        "-pix_fmt yuv420p",
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p",
        "-pix_fmt yuvj420p",
        "-vf scale=out_range=pc:out_color_matrix=bt709 -color_range pc -colorspace bt709 -pix_fmt yuv444p -c:v ffv1",  # noqa: E501
        "-pix_fmt yuv422p10le",
        "-c:v libx264rgb",
    ],
)
def test_colours_do_not_shift(cli, coding):
    colours = np.array([[255, 255, 255], [0, 0, 0], [200, 40, 40], [30, 160, 60]], np.uint8)
    Image.fromarray(colours[None].repeat(48, 0).repeat(32, 1)).save("bars.png")
    ffmpeg(f"-i bars.png -qp 0 {coding}", "in.mkv")
    cli("upscale", "in.mkv", "--size", "1280x480")
    assert streams("in_upscaled.mp4")[0]["color_space"] in ("bt709", "smpte170m", "bt470bg")
    shown = pictures("in_upscaled.mp4", pixel_format="rgb24")[0, 240, 160::320].astype(int)
    assert np.abs(shown - colours).max() <= 3
    assert shown[0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("size", [(65, 47), (1, 1), (3, 90)])
def test_odd_sizes_lose_no_pixel(cli, size):
    ffmpeg(f"{PATTERN} -t 0.2 -vf scale={size[0]}:{size[1]} -c:v libvpx-vp9", "in.webm")
    result = cli("upscale", "in.webm").out.strip()
    assert size_of(result) == tuple(3 * side + side % 2 for side in size)


def test_a_change_of_size_gets_bars_not_distortion(cli):
    for name, size in (("a.ts", "64x48"), ("b.ts", "32x48")):
        ffmpeg(f"-f lavfi -i color=white:size={size}:rate=10:duration=1.5 -c:v libx264", name)
    Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    frames = pictures(cli("upscale", "in.ts").out.strip())
    assert frames.shape == (30, 144, 192)
    assert frames[0].min() > 250
    assert frames[-1, :, 52:140].min() > 250
    assert frames[-1, :, :44].max() < 5
    assert np.diff(times("in_upscaled.mp4")) == pytest.approx([0.1] * 29, abs=0.002)


@pytest.mark.parametrize(
    "name", ["a:b.mp4", "pipe:0.mp4", "it's 100%d [x],y;.mp4", "запись 录.mp4"]
)
def test_file_names_are_only_names(cli, clip, name):
    clip.rename(name)
    cli("upscale", name, "--model", "lanczos")
    assert len(times(name.replace(".mp4", "_upscaled.mp4"))) == 20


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


def test_a_recording_that_was_cut_off_yields_its_frames_and_says_so(cli):
    ffmpeg(f"{PATTERN} -bf 0 -pix_fmt yuv420p", "whole.mkv")
    content = Path("whole.mkv").read_bytes()
    Path("in.mkv").write_bytes(content[: len(content) * 2 // 3])
    assert "cut off" in cli("upscale", "in.mkv").err
    assert 5 < len(times("in_upscaled.mp4")) == len(times("in.mkv")) < 30


def test_existing_files_are_safe(cli, clip):
    Path("out.mp4").write_text("mine")
    cli("upscale", clip, "-o", "out.mp4", ok=False).refused("out.mp4", "--overwrite")
    assert Path("out.mp4").read_text() == "mine"
    Path("link.mp4").symlink_to(clip)
    for same in (clip, "link.mp4"):
        cli("upscale", clip, "-o", same, "--overwrite", ok=False).refused("replace an input")
    cli("upscale", clip, "-o", "out.mp4", "--overwrite")
    assert size_of("out.mp4") == (192, 144)


def test_bad_inputs_get_one_line_and_leave_nothing(cli, clip):
    Path("empty.mp4").touch()
    Path("notes.txt").write_text("words " * 2000)
    Path("text.png").write_text("words")
    Path("list.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nin.mp4\n")
    Path("head.mp4").write_bytes(clip.read_bytes()[:2000])
    Path("huge.y4m").write_bytes(b"YUV4MPEG2 W9000 H5000 F30:1 C420\nFRAME\n")
    ffmpeg(BEEP, "sound.m4a")
    ffmpeg("-i in.mp4 -c copy" + " -map 0" * 70, "many.mkv")
    causes = {
        "absent.mp4": "No such file",
        "empty.mp4": "empty",
        "notes.txt": "not a video",
        "text.png": "not a PNG",
        "list.m3u8": "not a video",
        "head.mp4": "lacks its index",
        "huge.y4m": "too large",
        "sound.m4a": "no video",
        "many.mkv": "64 streams",
    }
    before = files()
    for name, cause in causes.items():
        cli("upscale", name, ok=False).refused(name, cause)
    assert files() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--scale 0", "from 1 to 8"),
        ("--scale nan", "from 1 to 8"),
        ("--scale 2 --size 9x9", "not both"),
        ("--size 20000x20", "too large"),
        ("--size big", "1920x1080"),
        ("--crop 0,0,65,48", "not inside"),
        ("--start 5", "ends at 2.00 s"),
        ("--start 1 --end 1", "after the start"),
        ("--model nope", "not a model"),
        ("--model in.onnx", "no such model"),
        ("--model rrdb", "no trained weights"),
        ("-o out.xyz", ".mkv"),
        ("-o out.webm --codec h264", "cannot hold"),
        ("-o in.mp4/out.mp4", "not a folder"),
        ("--nonsense", "--nonsense"),
    ],
)
def test_bad_options(cli, clip, options, cause):
    cli("upscale", clip, *options.split(), ok=False).refused(cause)
    assert files() == ["in.mp4"]


def test_a_write_that_fails_gives_one_line_and_no_output(clip):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = [*SCREENSR, "upscale", clip, "--lossless"]
    done = subprocess.run(command, preexec_fn=little_room, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "in_upscaled.mp4" in done.stderr
    assert files() == ["in.mp4"]


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.webm", "in.gif", "in.png", "in.jpg"])
def test_damaged_files_give_a_result_or_one_line(name):
    is_still = name.endswith("g")
    sound = "" if is_still or name.endswith("gif") else BEEP
    ffmpeg(f"{PATTERN} {sound} {'-frames 1' if is_still else '-t 1'}", name)
    original, chance = Path(name).read_bytes(), random.Random(name)
    for _ in range(12):
        content = bytearray(original[: chance.choice([None, chance.randrange(len(original))])])
        for _ in range(chance.choice([0, 3, 30]) if content else 0):
            content[chance.randrange(len(content))] = chance.randrange(256)
        Path(name).write_bytes(content)
        shutil.rmtree("out", ignore_errors=True)
        target = Path("out", "x.png" if is_still else "x.mp4")
        try:
            screensr.upscale_video(name, target, model="lanczos")
        except screensr.ScreensrError as error:
            assert "\n" not in str(error)
            assert not list(Path("out").glob("*"))
        else:
            assert list(Path("out").iterdir()) == [target]


def test_folders_skip_finished_files_and_survive_bad_ones(cli, clip):
    Path("all").mkdir()
    for name in ("a.mp4", "a.mov", "b.MP4"):
        shutil.copy(clip, Path("all", name))
    Path("all/bad.mkv").write_text("words")
    Path("all/notes.txt").write_text("words")
    first = cli("upscale", "all", "--model", "lanczos", ok=False)
    assert "3 written, 0 skipped as already done, 1 failed: all/bad.mkv" in first.err
    assert first.out.split() == [f"all/{stem}_upscaled.mp4" for stem in ("a_mov", "a_mp4", "b")]
    Path("all/bad.mkv").unlink()
    assert "0 written, 3 skipped" in cli("upscale", "all", "--model", "lanczos").err
    cli("upscale", "all", "-o", "large", "--model", "lanczos", "--processes", 2)
    assert sorted(p.name for p in Path("large").iterdir()) == ["a_mov.mp4", "a_mp4.mp4", "b.mp4"]
