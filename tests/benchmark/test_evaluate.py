"""`screensr evaluate`, and its report."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from helpers import ffmpeg, probe

import screensr
from screensr.benchmark.challenge import icip_score
from screensr.inference.spec import resolve


def test_the_report(cli, bench, page):
    name = "=<i>$x^$"
    cli("upscale", bench / "small", "-o", name, "--model", "bicubic", "--scale", 3, "--lossless")
    votes = {name: (-2, -2), "bilinear": (-3, -2), "lanczos": (-1, 0)}
    Path("v.csv").write_text(
        "method,vote\n" + "".join(f"{m},{v}\n" for m in votes for v in votes[m])
    )
    models = ["--model", "bilinear", "--model", "lanczos", "--qp", 17, "--qp", 32, "--every", 12]
    data = json.loads((bench / "annotations.json").read_text())
    for clip in data["clips"]:
        # Each line twice, as where it stands on two frames.
        clip |= {"video": str(bench / clip["video"]), "regions": 2 * clip["regions"][:3]}
    Path("a.json").write_text(json.dumps(data))
    command = ["evaluate", "--annotations", "a.json", "--engine", "tesseract"]
    models += ["--metric", "psnr", "--metric", "vmaf"]
    results = cli(*command, name, *models, "--votes", "v.csv", "--json").json
    assert results == json.loads(Path("evaluation/results.json").read_text())
    best, soft = results["methods"]["lanczos"], results["methods"]["bilinear"]
    for metric in ("psnr", "vmaf"):
        assert best["metrics"][metric]["mean"] > soft["metrics"][metric]["mean"]
    assert (best["rank"], best["score"]) == (1, pytest.approx((0.5 / 3 + best["cer"]) / 2))
    packets = [probe(clip, "-show_packets")["packets"] for clip in bench.glob("small/*qp17.mp4")]
    kilobits = sum(int(packet["size"]) for clip in packets for packet in clip) * 8 / 1000
    assert best["kbps"]["17"] == pytest.approx(kilobits / (24 / 30))
    assert results["correlations"]["psnr"]["pearson"] > 0.8
    rows = list(csv.DictReader(Path("evaluation/results.csv").read_text("utf-8-sig").splitlines()))
    assert [row["method"] for row in rows[::3]] == ["bilinear", "lanczos", "'" + name]
    assert float(rows[5]["cer"]) == best["cer"]

    page.goto(Path("evaluation/report.html").absolute().as_uri())
    ranked = page.locator("table").first.locator("th[scope=row]").all_inner_texts()
    assert ranked == sorted(votes, key=lambda method: results["methods"][method]["score"])
    columns = page.locator("table").locator("nth=0").locator("th[scope=col]").all_inner_texts()
    columns += page.locator("table").locator("nth=1").locator("th[scope=col]").all_inner_texts()
    assert set(columns) - set(page.locator("dt").all_inner_texts()) == {"Method", "QP 17", "QP 32"}
    worst = page.locator("details").first.locator("figure code:first-of-type").all_inner_texts()
    assert len(worst) == len(set(worst)) > 1
    assert page.locator(".plots img").count() == 6
    assert page.locator("figure ins").count() > 0
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    cli(*command, ok=False).refused("--overwrite")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("-frames 19", "has 19 frames"),
        ("-vf tpad=1:start_mode=clone -frames 20", "1 frame(s) late"),
    ],
)
def test_frames_that_do_not_line_up_are_refused(cli, clip, change, cause):
    Path("ours").mkdir()
    ffmpeg(f"-i in.mp4 {change}", "ours/in.mp4")
    cli("evaluate", "--reference", clip, "ours", ok=False).refused("ours/in.mp4", cause)
    assert not Path("evaluation").exists()


def test_the_spherical_protocol(cli):
    ffmpeg(
        "-f lavfi -i testsrc2=size=192x128:duration=0.4 -vf v360=c3x2:e:w=256:h=128 -qp 0",
        "sea.mp4",
    )
    command = ["--reference", "sea.mp4", "--protocol", "icip-x4", "--model", "bicubic"]
    results = cli("evaluate", *command, "--model", "lanczos", "--json").json
    plain = results["methods"]["lanczos"]
    assert (results["anchor"], list(plain["metrics"])) == ("bicubic", ["ws-psnr", "ws-ssim"])
    assert list(plain["kbps"]) == ["250", "500", "1000", "2000"]
    runtime = plain["cost"]["latency"] * 1920 * 1080 / (256 * 128)
    assert plain["q"] == pytest.approx(icip_score(plain["metrics"]["ws-psnr"]["mean"], runtime, 4))
    assert list(plain["bd_br"]) == ["ws-psnr", "ws-ssim"]
    cli("degrade", "sea.mp4", "-o", "small", "--protocol", "icip-x2")
    for target in ("large.mp4", "large.mkv"):
        cli("upscale", "small/sea_500kbps.mp4", "-o", target, "--scale", 2, "--model", "lanczos")
        [data] = probe(target, "-show_streams")["streams"][0]["side_data_list"]
        assert data["projection"] == "equirectangular"


def test_a_shift_that_starts_late_in_a_clip_is_refused(cli):
    Path("ours").mkdir()
    ffmpeg("-f lavfi -i testsrc2=size=64x48:rate=10:duration=10 -pix_fmt yuv420p", "in.mp4")
    ffmpeg("-i in.mp4 -vf loop=2:1:60,setpts=N/10/TB -frames 100", "ours/in.mp4")
    command = ["evaluate", "--reference", "in.mp4", "ours", "--metric", "psnr"]
    cli(*command, ok=False).refused("after frame 60 it is 2 frame(s) late")


def test_a_networks_cost(clip, stored):
    results = screensr.evaluate(references=clip, models="run/model-x3.onnx", qps=22, metrics="psnr")
    cost = results.methods["model-x3"].cost
    card = resolve("run/model-x3.onnx").card(3)
    assert (cost.input, cost.parameters) == ("22x16", card.parameters)
    assert cost.gflops == pytest.approx(2 * 22 * 16 * card.macs_per_pixel / 1e9)


def test_methods_with_no_qp_in_common_are_not_ranked(cli, clip):
    for name, qp in (("worse", 37), ("better", 17)):
        Path(name).mkdir()
        ffmpeg(f"-i in.mp4 -qp {qp} {name}/in_qp{qp}.mp4")
    command = ["evaluate", "--reference", clip, "worse", "better", "--metric", "psnr"]
    table = [line.split()[:2] for line in cli(*command).out.splitlines()]
    assert table == [["Method", "Levels"], ["worse", "37"], ["better", "17"]]
    assert "overall figures do not compare" in Path("evaluation/report.html").read_text("utf-8")
    Path("v.csv").write_text("method,vote\nworse,-2\nbetter,-1\n")
    cli(*command, "--votes", "v.csv", "--overwrite", ok=False).refused("cannot be ranked")


def test_sources_of_one_file_name_stay_apart(clip):
    for folder, flip in (("monday", "null"), ("friday", "negate")):
        Path("ours", folder).mkdir(parents=True)
        Path(folder).mkdir()
        ffmpeg(f"-i in.mp4 -vf {flip} {folder}/talk.mp4")
        shutil.copy(f"{folder}/talk.mp4", f"ours/{folder}")
    results = screensr.evaluate(references=["monday", "friday"], folders="ours", metrics="psnr")
    assert list(results.content) == ["monday/talk.mp4", "friday/talk.mp4"]
    assert results.methods["ours"].metrics["psnr"].mean == 100


def test_every_nth_frame_scores_alike_from_a_model_and_from_its_folder(cli, clip):
    cli("degrade", clip, "-o", "small", "--qp", 22)
    cli("upscale", "small", "-o", "ours", "--model", "bicubic", "--scale", 3, "--lossless")
    study = {"references": clip, "qps": 22, "metrics": "psnr"}
    sparse = screensr.evaluate(folders="ours", models="bicubic", every=7, **study).methods
    dense = screensr.evaluate(folders="ours", **study).methods
    means = [m.metrics["psnr"].mean for m in (sparse["bicubic"], sparse["ours"], dense["ours"])]
    assert means[0] == means[1] != means[2]


def test_a_source_too_small_to_encode_is_named(cli, clip):
    command = ["evaluate", "--reference", clip, "--model", "lanczos", "--protocol", "icme-1"]
    cli(*command, ok=False).refused("in.mp4: cannot be degraded", "16x12")
