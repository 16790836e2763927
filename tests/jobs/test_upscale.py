"""`screensr upscale` on files: what survives, and what is refused."""

import io
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SCREENSR, ffmpeg, pictures, probe, psnr, size_of, streams, times
from PIL import Image

import screensr
from screensr.cli import main
from screensr.jobs import workers
from screensr.jobs.provenance import read_provenance

PLAIN = ["--model", "lanczos"]
PATTERN = "-f lavfi -i testsrc2=size=64x48:rate=10:duration=3"
BEEP = "-f lavfi -i aevalsrc=if(gt(t\\,2)\\,0.8*sin(2000*t)\\,0):duration=3"


def files():
    return sorted(path.name for path in Path().iterdir())


def test_default_output_is_beside_the_input_and_plays_anywhere(cli, clip, page):
    before = clip.read_bytes()
    assert cli("upscale", clip, "--end", 0.3).out == "in_upscaled.mp4\n"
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
    result = screensr.upscale_video(
        "in.mp4", "out.mkv", model="lanczos", progress=lambda *done: seen.append(done)
    )
    assert (result, size_of(result)) == (Path("out.mkv"), (192, 144))
    assert seen == [(n, 20) for n in range(21)]


def test_neither_help_nor_upscaling_imports_more_than_it_needs(clip):
    script = (
        "import sys, screensr.cli.main; assert 'numpy' not in sys.modules;"
        "screensr.upscale_video('in.mp4', device='cpu', end=0.1);"
        "assert not {'torch', 'pydantic'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--scale 2", (128, 96)),
        ("--scale 1.5", (96, 72)),
        ("--size 300x200", (300, 200)),
        ("--crop 3,5,34,25", (94, 60)),
        ("--model bicubic --codec h265", (192, 144)),
        ("--model bilinear --codec av1 --crf 40", (192, 144)),
        ("--model lanczos --codec vp9 --speed slow", (192, 144)),
    ],
)
def test_options(cli, clip, options, size):
    result = cli("upscale", clip, "--end", 0.2, *options.split()).out.strip()
    assert size_of(result) == size
    assert times(result) == times(clip)[:2]


def test_default_scale_is_lowered_to_fit_4k(cli):
    Image.new("RGB", (1920, 1080), "white").save("big.png")
    assert "3840x2160" in cli("upscale", "big.png", *PLAIN).err
    assert Image.open("big_upscaled.png").size == (3840, 2160)


def test_lossless_holds_exactly_what_push_gives(cli, clip):
    import av

    cli("upscale", clip, "-o", "out.mkv", "--lossless", "--end", 0.5)
    upscaler = screensr.Upscaler()
    with av.open("in.mp4") as small, av.open("out.mkv") as large:
        pairs = list(zip(small.decode(video=0), large.decode(video=0), strict=False))
        assert len(pairs) == 5
        for before, after in pairs:
            assert np.array_equal(upscaler.push(before).to_ndarray(), after.to_ndarray())


@pytest.mark.parametrize(
    "name", ["a:b.mp4", "pipe:0.mp4", "it's 100%d [x],y;.mp4", "запись 录.mp4"]
)
def test_file_names_are_only_names(cli, clip, name):
    clip.rename(name)
    cli("upscale", name, "--model", "lanczos")
    assert len(times(name.replace(".mp4", "_upscaled.mp4"))) == 20


def test_existing_files_are_safe(cli, clip):
    Path("out.mp4").write_text("mine")
    cli("upscale", clip, "-o", "out.mp4", ok=False).refused("out.mp4", "--overwrite")
    assert Path("out.mp4").read_text() == "mine"
    Path("link.mp4").symlink_to(clip)
    for same in (clip, "link.mp4"):
        cli("upscale", clip, "-o", same, "--overwrite", ok=False).refused("replace an input")
    cli("upscale", clip, "-o", "out.mp4", "--overwrite", *PLAIN)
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
        "text.png": "not a video or a picture",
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
        ("--bitrate fast", "800k"),
        ("--bitrate 2", "--bitrate 2: must be from 10k"),
        ("--bitrate 2M --lossless", "--bitrate or --lossless"),
        ("--nonsense", "--nonsense"),
    ],
)
def test_bad_options(cli, clip, options, cause):
    cli("upscale", clip, *options.split(), ok=False).refused(cause)
    assert files() == ["in.mp4"]


def test_a_write_that_fails_gives_one_line_and_no_output(clip):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = [*SCREENSR, "upscale", clip, "--lossless", *PLAIN]
    done = subprocess.run(command, preexec_fn=little_room, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "in_upscaled.mp4" in done.stderr
    assert files() == ["in.mp4"]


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


def test_a_folder_skips_only_the_result_of_this_input_and_these_options(cli, clip):
    Path("all").mkdir()
    shutil.copy(clip, "all/a.mp4")
    Image.new("RGB", (8, 8), "red").save("all/b.png")
    command = ["upscale", "all", "-o", "out", *PLAIN]
    cli(*command)
    results = [path.read_bytes() for path in sorted(Path("out").iterdir())]
    assert "0 written, 2 skipped" in cli(*command).err
    assert "2 failed" in cli(*command, "--scale", 2, ok=False).err
    ffmpeg(f"{PATTERN} -t 0.2 all/a.mp4")
    Image.new("RGB", (8, 8), "blue").save("all/b.png")
    assert "is not the result of all/a.mp4" in (refused := cli(*command, ok=False)).err
    assert "2 failed" in refused.err
    assert [path.read_bytes() for path in sorted(Path("out").iterdir())] == results


def test_recursive_keeps_the_tree_and_takes_no_result_as_input(cli, clip):
    for name in ("all/a.mp4", "all/x/a.mp4", "all/x/y/b.mp4", "all/x/c.mp4.parts/0.mp4"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(clip, name)
    command = ["upscale", "all", "--recursive", "-o", "all/out", "--end", 0.1, *PLAIN]
    assert cli(*command).out.split() == ["all/out/a.mp4", "all/out/x/a.mp4", "all/out/x/y/b.mp4"]
    assert "0 written, 3 skipped" in cli(*command).err


def test_a_job_tells_its_plan_and_its_result_tells_its_origin(clip):
    options = screensr.Options(model="lanczos", crop=(2, 4, 34, 24), start=0.5, end=1.5)
    job = screensr.Job(clip, options=options)
    assert job.plan() == ((96, 60), (32, 20), 10, 1)
    assert files() == ["in.mp4"]
    assert (size_of(job.run()), len(times(job.target))) == ((96, 60), 10)
    assert read_provenance(job.target)[1:] == ("lanczos", (2, 4, 34, 24), 0.5)
    assert read_provenance(clip) is None


def test_the_library_names_no_flag(clip):
    Path("out.mp4").touch()
    with pytest.raises(screensr.ScreensrError, match="pass `overwrite` to"):
        screensr.upscale_video(clip, "out.mp4")


def test_a_model_of_ones_own_by_name_and_as_an_object(cli, clip):
    Path("mine.py").write_text(
        "def negative():\n    return lambda rgb: 255 - rgb.repeat(2, 0).repeat(2, 1)\n"
    )
    cli("upscale", clip, "-o", "named.mp4", "--model", "mine:negative", "--scale", 2)
    screensr.upscale_video(clip, "object.mp4", model=sys.modules["mine"].negative, scale=2)
    assert np.array_equal(pictures("named.mp4"), pictures("object.mp4"))
    assert psnr(255 - pictures("named.mp4")[:, ::2, ::2], pictures(clip)) > 25


@pytest.mark.parametrize("codec", ["h264", "h265", "vp9", "av1"])
def test_a_bitrate_is_a_limit(cli, codec):
    ffmpeg(f"{PATTERN} -vf noise=alls=30:allf=t -qp 0 -pix_fmt yuv420p in.mp4")
    cli("upscale", "in.mp4", "-o", "out.mkv", "--codec", codec, "--bitrate", "100k", *PLAIN)
    packets = probe("out.mkv", "-show_entries", "packet=size")["packets"]
    assert 50_000 < sum(int(packet["size"]) for packet in packets) * 8 / 3 <= 100_000


def test_faults_of_the_system_get_one_line(cli, clip):
    Path("loop.mp4").symlink_to("loop.mp4")
    cli("upscale", "loop.mp4", ok=False).refused("loop.mp4", "symbolic links")
    with open("/dev/full", "w") as full:
        done = subprocess.run([*SCREENSR, "models"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "screensr: standard output: No space left on device\n",
    )


def test_windows_gets_utf8_and_at_most_61_processes(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(workers, "_in_processes", lambda processes, *_: processes)
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(sys, "stdout", output)
        main._set_up_process()
        print("文", flush=True)
        assert workers.Workers(100, threads=1).run(print, range(100)) == 61
    assert output.buffer.getvalue() == "文\n".encode()
