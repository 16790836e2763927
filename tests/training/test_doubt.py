"""Doubt as users meet it."""

from random import Random

import numpy as np

from screensr.benchmark.trust import errors_in_most_doubted, misleading_numbers
from screensr.ocr.engine import Reading


def test_doubt_in_the_transcript_and_the_scores(cli, bench):
    def doubts(qp, *options):
        clip = next((bench / "small").glob(f"0000*qp{qp}.mp4"))
        return clip, cli("transcribe", clip, "--frame", 0, *options)

    low, high = (
        np.mean([ln["doubt"] for ln in doubts(qp, "--json")[1].json["lines"]]) for qp in (17, 32)
    )
    assert 0 < low < high < 1
    _, plain = doubts(32, "--doubt")
    assert all(0 <= float(row.split("\t")[0]) <= 1 for row in plain.out.splitlines()[1:])

    command = ["cer", "--annotations", bench / "annotations.json", "--qp", 32, "--json"]
    methods = cli(*command, "--model", "fast", "--model", "lanczos").json["methods"]
    assert methods["fast"]["errors_in_doubt"] > 0.2
    assert "errors_in_doubt" not in methods["lanczos"]


def test_the_measures_of_trust():
    truths = ["10 of 25", "Total 7", "none", "8"]
    row = [Reading("50 of 25", 0.95), Reading("Total 1", 0.5), Reading("none", 1), Reading("", 1)]
    assert misleading_numbers(truths, {22: row}) == 1 / 4
    random = Random(0)
    truths = ["abcd"] * 10
    row = [Reading("xxcd" if n < 4 else "abcd", random.random()) for n in range(10)]
    assert errors_in_most_doubted(truths, {22: row}, {22: [1, 1] + [0] * 8}) == 0.5
