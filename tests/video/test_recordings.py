"""A recording keeps its length and what its owner sees and hears."""

import struct
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import beep_time, ffmpeg, pictures, probe, psnr, size_of, streams, times
from PIL import Image

from screensr.video.convert import from_av
from screensr.video.reader import VideoReader
from screensr.video.sidedata import SideData
from screensr.video.spherical import Sphere

PLAIN = ["--model", "lanczos"]
PATTERN = "-f lavfi -i testsrc2=size=64x48:rate=10:duration=3"
BEEP = "-f lavfi -i aevalsrc=if(gt(t\\,2)\\,0.8*sin(2000*t)\\,0):duration=3"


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
    cli("upscale", source, "-o", target, *PLAIN)
    assert times(target) == pytest.approx(times(source), abs=0.002)
    assert beep_time(target) == pytest.approx(beep_time(source), abs=0.02)
    if target.endswith("mp4"):
        assert streams(target)[1]["codec_name"] == "aac"


def test_a_gap_in_converted_sound_does_not_shift_the_rest(cli):
    gap = "-af aselect=not(between(t\\,0.5\\,1.5))"
    ffmpeg(f"{PATTERN} {BEEP} {gap} -pix_fmt yuv420p -c:a pcm_s16le", "in.mkv")
    assert beep_time(cli("upscale", "in.mkv", *PLAIN).out.strip()) == pytest.approx(2, abs=0.03)


def test_repeated_timestamps_lose_no_frame(cli):
    ffmpeg(f"{PATTERN} -bf 0 -bsf:v setts=ts=floor(N/3)*300 -pix_fmt yuv420p", "in.mkv")
    assert len(set(times("in.mkv"))) == 10
    result = times(cli("upscale", "in.mkv", *PLAIN).out.strip())
    assert len(set(result)) == 30
    assert result == pytest.approx(times("in.mkv"), abs=0.003)


@pytest.mark.parametrize("name", ["in.avi", "in.h264", "in.ts", "in.gif", "in.flv", "in.webm"])
def test_containers_with_odd_clocks(cli, name):
    ffmpeg(PATTERN + (" -c:v libx264" if name == "in.avi" else ""), name)
    result = cli("upscale", name, *PLAIN, "--scale", 1, "--lossless")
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
    cli("upscale", source, "-o", target, "--start", 1, "--end", "0:02.5", *PLAIN)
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
    assert len(times(cli("upscale", "in.mp4", *PLAIN).out.strip())) == 30


def test_a_trim_starts_with_the_frame_that_is_on_show(cli):
    ffmpeg(f"{PATTERN} -vf select=eq(n\\,0)+gt(n\\,19) -fps_mode vfr -pix_fmt yuv420p", "in.mp4")
    cli("upscale", "in.mp4", "--start", 1.5, "--end", 2.2, *PLAIN)
    assert times("in_upscaled.mp4") == pytest.approx([0, 0.5, 0.6])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_and_pixel_aspect_look_the_same(cli, degrees):
    ffmpeg(f"{PATTERN} -vf setsar=4/3 -t 0.3 -pix_fmt yuv420p", "flat.mp4")

    with av.open("flat.mp4") as flat, av.open("in.mp4", "w") as turned:
        stream = turned.add_stream_from_template(flat.streams.video[0])
        stream.set_display_rotation(degrees)
        for packet in flat.demux():
            if packet.size:
                packet.stream = stream
                turned.mux(packet)
    cli("upscale", "in.mp4", "--scale", 1, *PLAIN, "--lossless")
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
    cli("upscale", "in.mkv", "--size", "1280x480", *PLAIN)
    assert streams("in_upscaled.mp4")[0]["color_space"] in ("bt709", "smpte170m", "bt470bg")
    shown = pictures("in_upscaled.mp4", pixel_format="rgb24")[0, 240, 160::320].astype(int)
    assert np.abs(shown - colours).max() <= 3
    assert shown[0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("size", [(65, 47), (1, 1), (3, 90)])
def test_odd_sizes_lose_no_pixel(cli, size):
    ffmpeg(f"{PATTERN} -t 0.2 -vf scale={size[0]}:{size[1]} -c:v libvpx-vp9", "in.webm")
    result = cli("upscale", "in.webm", *PLAIN).out.strip()
    assert size_of(result) == tuple(3 * side + side % 2 for side in size)


def test_a_change_of_size_gets_bars_not_distortion(cli):
    for name, size in (("a.ts", "64x48"), ("b.ts", "32x48")):
        ffmpeg(f"-f lavfi -i color=white:size={size}:rate=10:duration=1.5 -c:v libx264", name)
    Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    frames = pictures(cli("upscale", "in.ts", *PLAIN).out.strip())
    assert frames.shape == (30, 144, 192)
    assert frames[0].min() > 250
    assert frames[-1, :, 52:140].min() > 250
    assert frames[-1, :, :44].max() < 5
    assert np.diff(times("in_upscaled.mp4")) == pytest.approx([0.1] * 29, abs=0.002)


def test_a_recording_that_was_cut_off_yields_its_frames_and_says_so(cli):
    ffmpeg(f"{PATTERN} -bf 0 -pix_fmt yuv420p", "whole.mkv")
    content = Path("whole.mkv").read_bytes()
    Path("in.mkv").write_bytes(content[: len(content) * 2 // 3])
    assert "cut off" in cli("upscale", "in.mkv", *PLAIN).err
    assert 5 < len(times("in_upscaled.mp4")) == len(times("in.mkv")) < 30


def length(path):
    return float(probe(path, "-show_format")["format"]["duration"])


def into_box(data, path, added):
    """Appends to the last box of a path such as b"moov trak", in a file that ends with its moov."""
    at = data.rindex(b"moov")
    for kind in path.split():
        at = data.index(kind, at)
        size = int.from_bytes(data[at - 4 : at])
        data[at - 4 : at] = (size + len(added)).to_bytes(4)
    data[at - 4 + size : at - 4 + size] = added


def add_to_sample_entry(path, boxes):
    data = bytearray(Path(path).read_bytes())
    into_box(data, b"moov trak mdia minf stbl stsd avc1", boxes)
    Path(path).write_bytes(data)


@pytest.mark.parametrize(("codec", "target"), [("aac", "out.mp4"), ("pcm_s16le", "out.mp4")])
def test_sound_that_an_edit_list_cut_out_stays_out(cli, codec, target):
    """0-2 s and 7-9 s are kept. The tone lies in what was cut out, and again from 8 s on."""
    tone = "aevalsrc=(between(t\\,2.2\\,6.8)+gt(t\\,8))*0.8*sin(2000*t):d=9:s=48000"
    sources = f"-f lavfi -i testsrc2=64x48:10:d=9 -f lavfi -i {tone}"
    ffmpeg(f"{sources} -g 30 -bf 0 -pix_fmt yuv420p -c:a {codec} in.mov")
    data = bytearray(Path("in.mov").read_bytes())
    at = data.rindex(b"moov")
    for clock, delay in ((10240, 0), (48000, 1024 * (codec == "aac"))):
        at = data.index(b"elst", at) - 4
        old = int.from_bytes(data[at : at + 4])
        for parent in (b"moov", b"trak", b"edts"):
            start = data.rindex(parent, 0, at) - 4
            data[start : start + 4] = (int.from_bytes(data[start : start + 4]) + 40 - old).to_bytes(
                4
            )
        edits = (2000, delay, 65536, 2000, 7 * clock + delay, 65536)
        data[at : at + old] = struct.pack(">I4s8I", 40, b"elst", 0, 2, *edits)
        at += 40
    Path("in.mov").write_bytes(data)
    cli("upscale", "in.mov", "-o", target, *PLAIN)
    assert len(times(target)) == 40
    assert len(ffmpeg("-i", target, *"-vn -ar 8000 -ac 1 -f u8 -".split())) == pytest.approx(
        32_000, abs=800
    )
    assert beep_time(target) == pytest.approx(3, abs=0.05)


def test_a_clean_aperture_hides_the_borders(cli):
    ffmpeg("-f lavfi -i color=white:64x48:d=0.2,pad=80:56:8:4:green -qp 0 -pix_fmt yuv420p in.mov")
    add_to_sample_entry("in.mov", struct.pack(">I4s8i", 40, b"clap", 64, 1, 48, 1, 0, 1, 0, 1))
    frames = pictures(cli("upscale", "in.mov", "--lossless", *PLAIN).out.strip())
    assert (frames.shape[1:], frames.min()) == ((144, 192), 255)


@pytest.mark.parametrize("target", ["out.mp4", "out.mkv"])
def test_tracks_keep_their_names(cli, target):
    names = "-metadata:s:v title=Screen -metadata:s:a title=Microphone"
    ffmpeg(f"{PATTERN} {BEEP} -t 0.3 {names} -pix_fmt yuv420p in.mp4")
    cli("upscale", "in.mp4", "-o", target, *PLAIN)
    with av.open(target) as result:
        tags = [stream.metadata for stream in result.streams]
    assert [tag.get("title") or tag["name"] for tag in tags] == ["Screen", "Microphone"]


def test_unknown_sound_is_left_out_and_mp3_becomes_aac(cli):
    ffmpeg(f"{PATTERN} {BEEP} -t 0.3 -map 0 -map 1 -map 1 -c:a:0 mp3 -c:a:1 alac two.mov")
    Path("in.mov").write_bytes(Path("two.mov").read_bytes().replace(b"alac", b"apac"))
    assert cli("upscale", "in.mov", *PLAIN).err.count("track 2 is left out") == 1
    assert [stream["codec_name"] for stream in streams("in_upscaled.mp4")] == ["h264", "aac"]


@pytest.mark.parametrize("name", ["in.avi", "in.mkv"])
def test_a_still_ending_that_is_stored_as_nothing_keeps_its_length(cli, name):
    ffmpeg(f"{PATTERN} -t 1 -c:v huffyuv", name)
    data = bytearray(Path(name).read_bytes())
    if name.endswith("avi"):
        struct.pack_into("<I", data, data.index(b"strh") + 40, 30)
    else:
        struct.pack_into(">d", data, data.index(b"\x44\x89\x88") + 3, 3000)
    Path(name).write_bytes(data)
    assert cli("upscale", name, *PLAIN).err == ""
    assert length("in_upscaled.mp4") == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("gap", [2400, 40_000])
def test_a_long_still_on_a_fine_clock(cli, gap):
    late = f"-vf settb=1/1000000,setpts=PTS+gt(N\\,4)*{gap}/TB -enc_time_base 1:1000000"
    ffmpeg(f"{PATTERN} -frames:v 10 {late} -fps_mode passthrough -c:v ffv1 in.nut")
    cli("upscale", "in.nut", "-o", "out.mkv", *PLAIN)
    assert times("out.mkv") == pytest.approx([n / 10 + gap * (n > 4) for n in range(10)], abs=1e-3)


@pytest.mark.parametrize("name", ["in.flv", "in.mkv", "in.mp4", "in.nut"])
def test_a_saved_streams_clock_starts_at_zero(cli, name):
    ffmpeg(f"{PATTERN} -c:v libx264 -bf 0 -output_ts_offset 3600", name)
    assert cli("upscale", name, *PLAIN).err == ""
    assert (times("in_upscaled.mp4")[0], length("in_upscaled.mp4")) == (0, pytest.approx(3))


def test_interlaced_video_loses_its_combs(cli):
    moving = "color=black:64x48:r=20:d=1,geq=lum='if(between(X-3*N,0,9),235,16)':cb=128:cr=128"
    ffmpeg("-f lavfi -i", f"{moving},interlace", *"-flags +ilme+ildct -crf 1 in.mkv".split())
    cli("upscale", "in.mkv", "--scale", 1, "--lossless", *PLAIN)
    before, after = (
        np.abs(np.diff(pictures(name)[:, 8:40].astype(int), axis=1)).mean()
        for name in ("in.mkv", "in_upscaled.mp4")
    )
    assert after < before / 10
    assert times("in_upscaled.mp4") == times("in.mkv")


@pytest.mark.parametrize("layout", ["rgb555le", "rgb565le", "rgb444le", "rgb8"])
def test_white_stays_white_in_rgb_of_few_bits(layout):
    picture = av.VideoFrame(16, 16, layout)
    picture.planes[0].update(b"\xff" * picture.planes[0].buffer_size)
    assert [set(plane.flat) for plane in from_av(picture).planes] == [{235}, {128}, {128}]


HDR = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"


@pytest.mark.parametrize(
    ("options", "target"),
    [
        ("--lossless --end 0.1", "out.mp4"),
        ("--model lanczos --codec h264 --lossless", "out.mkv"),
        ("--model lanczos --codec av1 --crf 1", "out.webm"),
    ],
)
def test_ten_bits_and_hdr_levels_survive(cli, options, target):
    ramp = "color=black:64x64:r=10:d=0.3,format=yuv420p10le,geq=lum=400+X/4:cb=512:cr=512"
    coding = f"-x265-params log-level=none:lossless=1:{HDR}:max-cll=1000,400 -color_trc smpte2084"
    ffmpeg(f"-f lavfi -i {ramp} -c:v libx265 {coding} in.mkv")
    cli("upscale", "in.mkv", "-o", target, *options.split())
    with av.open("in.mkv") as source, av.open(target) as result:
        before, after = next(source.decode(video=0)), next(result.decode(video=0))
    assert (after.format.name, after.color_trc) == ("yuv420p10le", before.color_trc)
    assert SideData.of(after) == SideData.of(before)
    assert SideData.of(after).light_level == (1000, 400)
    row = from_av(after, 10).y[96].astype(int)
    assert np.abs(row - (400 + np.arange(192) // 12)).max() <= 1


@pytest.mark.parametrize("target", ["out.mp4", "out.mov", "out.mkv"])
def test_a_sphere_and_a_colour_profile_survive(cli, clip, target):
    sphere, profile = Sphere((65536, 0, 0), stereo=1), b"a display's profile"
    add_to_sample_entry(clip, sphere.boxes() + SideData(icc_profile=profile).boxes())
    cli("upscale", clip, "-o", target, "--end", 0.2, *PLAIN)
    with VideoReader(Path(target)) as result:
        next(result.frames())
    assert result.sphere == sphere
    assert result.side_data.icc_profile == (b"" if target.endswith("mkv") else profile)


@pytest.mark.parametrize(("name", "codec"), [("in.ts", "libx264"), ("in.ivf", "libvpx")])
def test_a_call_that_grows_is_written_at_its_largest(cli, name, codec):
    parts = []
    for number, size in enumerate(("32x24", "96x72")):
        shift = f"-output_ts_offset {number} -f {name[3:].replace('ts', 'mpegts')}"
        parts.append(ffmpeg(f"-f lavfi -i color=white:{size}:r=5:d=1 -c:v {codec} -bf 0 {shift} -"))
    Path(name).write_bytes(parts[0] + parts[1][32 * (codec == "libvpx") :])
    frames = pictures(cli("upscale", name, *PLAIN).out.strip())
    assert frames.shape == (10, 216, 288)
    assert frames.min() > 250


def test_a_high_rate_at_4k_keeps_a_level_that_decoders_take(cli):
    ffmpeg("-f lavfi -i color=white:64x36:r=120 -frames:v 2 -pix_fmt yuv420p in.mp4")
    cli("upscale", "in.mp4", "--size", "3840x2160", *PLAIN)
    assert streams("in_upscaled.mp4")[0]["level"] == 52
    assert times("in_upscaled.mp4") == pytest.approx([0, 1 / 120], abs=1e-4)


@pytest.mark.parametrize("position", [0, 128])
def test_colour_edges_stay_on_their_luma_edges(cli, position):
    """Left-sited chroma (0) must come out left-sited, and centred chroma (128) centred."""
    bars = np.full((48, 512, 3), 255, np.uint8)
    for number in range(6):
        bars[:, 40 + 75 * number : 77 + 75 * number] = (200, 0, 0)
    Image.fromarray(bars).save("bars.png")
    shrink = f"format=yuv444p,scale=128:48:out_h_chr_pos={position},format=yuv420p"
    ffmpeg(f"-i bars.png -vf {shrink} -qp 0 in.mp4")
    cli("upscale", "in.mp4", "--lossless", *PLAIN)
    with VideoReader(Path("in_upscaled.mp4")) as result:
        frame = next(result.frames())
    ink, red = 235.0 - frame.y[72], frame.v[36] - 128.0
    luma_centre = np.average(np.arange(384), weights=ink)
    chroma_centre = np.average(2 * np.arange(192) + position / 256, weights=red)
    assert chroma_centre - luma_centre == pytest.approx(0, abs=0.25)
