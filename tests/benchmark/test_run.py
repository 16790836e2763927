"""`screensr.cer` and `screensr.evaluate`, and users' own models."""

import json
import re
import runpy
import sys
from pathlib import Path

import cv2
import numpy as np
import pandas
import pytest
from helpers import ffmpeg

import screensr
from screensr import ScreensrError
from screensr.benchmark.routes import ROUTES

STORED = Path(__file__).with_name("stored-0.3.0")
MANUAL = Path(__file__).parents[2] / "docs" / "evaluation.md"


def test_the_manuals_recurrent_model_and_script(monkeypatch):
    model, script = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    Path("my_models.py").write_text(model)
    Path("script.py").write_text(script.replace("qps=", 'engine="tesseract", qps='))
    Path("bench").symlink_to(STORED)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "my_models", raising=False)
    table = runpy.run_path("script.py")["table"].set_index(["method", "qp"])
    stored = json.loads((STORED / "results.json").read_text())["methods"]
    assert table.cer["lanczos", 22] == stored["lanczos"]["per_qp"]["22"]
    assert table.cer["Recurrent", "overall"] == pytest.approx(stored["bicubic"]["cer"], abs=0.08)


def test_a_model_with_memory_gets_every_frame_in_order_and_starts_afresh():
    ramp = "color=s=96x48:r=10:d=2,geq=lum=30+8*N:cb=128:cr=128"
    ffmpeg(f"-f lavfi -i {ramp} -qp 0", "ramp.mp4")
    regions = [{"frame": frame, "box": [0, 0, 40, 20], "text": "a"} for frame in (4, 15)]
    clip = {"video": "ramp.mp4", "width": 96, "height": 48, "regions": regions}
    Path("a.json").write_text(json.dumps({"version": 1, "clips": [clip]}))
    streams = []

    def remembering():
        streams.append(seen := [])

        def enlarge(frame):
            seen.append(round((frame.mean() * 219 / 255 + 16 - 30) / 8))
            return cv2.resize(frame, None, fx=3, fy=3)

        return enlarge

    study = {"models": [remembering], "qps": [17, 22], "engine": "tesseract"}
    screensr.cer("a.json", **study)
    assert streams == 2 * [list(range(16))]
    streams.clear()
    results = screensr.evaluate("a.json", metrics=["psnr"], **study)
    assert streams[:-1] == 2 * [list(range(20))]  # The last stream is the timing of its cost.
    assert results.methods["remembering"].metrics["psnr"].mean > 40
    assert results.methods["remembering"].cost.parameters is None
    assert not Path("evaluation").exists()


def test_results_are_a_table_and_records():
    results = screensr.Results.load(STORED / "results.json")
    results.methods["<b>x</b>"] = results.methods.pop("bilinear")
    assert str(results).splitlines()[1].split()[:3] == ["lanczos", "1", "0.2331"]
    assert '<th scope="row">&lt;b&gt;x&lt;/b&gt;</th><td>3</td>' in results._repr_html_()
    expected = pandas.read_csv(STORED / "results.csv").replace("bilinear", "<b>x</b>")
    for table in (pandas.DataFrame(results), pandas.DataFrame.from_records(results.records())):
        assert list(table) == list(expected)
        assert list(table.method) == list(expected.method)
        np.testing.assert_allclose(table[["cer", "psnr"]], expected[["cer", "psnr"]])


def test_the_everyday_routes(cli):
    study = ["--annotations", STORED / "annotations.json", "--engine", "tesseract"]
    results = cli("cer", *study, "--protocol", "everyday", "--model", "lanczos", "--json").json
    rates = results["methods"]["lanczos"]["per_qp"]
    assert (results["unit"], list(rates)) == ("route", list(ROUTES))
    assert rates["sharp-1080p"] < 0.03 < rates["meeting"] < 0.4


@pytest.mark.parametrize("route", ["meeting", "480p"])
def test_a_routes_output_is_scored_where_the_screen_is_at_any_size(cli, route):
    [source] = STORED.glob("*.mp4")
    cli("degrade", source, "-o", "small", "--route", route)
    cli("upscale", "small", "-o", "ours", "--model", "lanczos", "--scale", 4, "--lossless")
    study = {"references": source, "folders": "ours", "metrics": "psnr"}
    methods = screensr.evaluate(models="lanczos", routes=route, **study).methods
    ours, plain = (methods[name].metrics["psnr"].per_qp[route] for name in ("ours", "lanczos"))
    assert ours == pytest.approx(plain, abs=0.05)
    assert plain > 17
    with pytest.raises(ScreensrError, match="not named for this protocol"):
        screensr.evaluate(**study)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"protocol": "icme"}, "choose from icme-1"),
        ({"routes": ["fax"]}, "choose from 360p"),
        ({"routes": ["720p"], "qps": [22]}, "not QPs"),
        ({"qps": [99]}, "from 0 to 51"),
        ({"models": ["lanczos", "lanczos"]}, "two methods"),
        ({"models": [42]}, "not int"),
        ({"metrics": ["mse"]}, "choose from psnr"),
        ({"every": 0}, "1 or more"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ScreensrError, match=cause):
        screensr.evaluate(STORED / "annotations.json", **options)
