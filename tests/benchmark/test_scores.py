"""The challenges' published figures, votes and statistics."""

import json
from pathlib import Path

import pytest

from screensr.benchmark.bdrate import bd_rate
from screensr.benchmark.ranking import Estimate, chained_ranks, correlations, grouped_ranks

TRACK_3 = {  # CMOS, CER and the score, in the order of the ICME report's Table II.
    "Collabora": (-1.029, 0.139, "0.2410"),
    "Wizard007": (-1.554, 0.215, "0.3665"),
    "Aimanga": (-2.155, 0.625, "0.6717"),
    "SwinIR": (-2.617, 0.566, "0.7192"),
    "Lanczos": (-2.820, 0.545, "0.7425"),
    "Bicubic": (-2.853, 0.555, "0.7530"),
    "BasicVSR++": (-2.669, 0.647, "0.7683"),
    "Bilinear": (-2.848, 0.606, "0.7777"),
    "RealSR": (-2.570, 0.703, "0.7798"),
    "RealViformer": (-2.864, 0.903, "0.9288"),
}
TABLE_2 = [  # Scale, WS-PSNR, runtime and Q, from the ICIP report.
    (2, 29.589, 0.0057, 81.25), (2, 29.422, 0.0009, 79.03), (2, 29.645, 0.0298, 58.26),
    (2, 29.761, 0.0420, 45.61), (2, 29.280, 0.0042, 77.14), (2, 29.367, 0.0046, 78.29),
    (2, 29.761, 1.5232, 13.53), (4, 29.083, 0.0120, 79.25), (4, 28.920, 0.0050, 75.57),
    (4, 28.918, 0.0058, 75.52), (4, 28.425, 0.0004, 64.37), (4, 28.317, 0.0010, 61.92),
    (4, 28.602, 0.0032, 68.37), (4, 29.065, 0.4458, 28.85),
]  # fmt: skip


def test_all_ten_track_3_scores_and_their_order(cli):
    for cmos, cer, score in TRACK_3.values():
        assert cli("score", "--cmos", cmos, "--cer", cer).out == score + "\n"
    shuffled = sorted(TRACK_3.items())
    rows = "".join(f"{name.lower()},400,{row[0]},0.5,0.049\n" for name, row in shuffled)
    Path("cmos.csv").write_text("condition_name,n,CMOS,std,95%CI\n" + rows)
    Path("cer.json").write_text(json.dumps({"methods": {n: {"cer": r[1]} for n, r in shuffled}}))
    table = cli("score", "--cmos", "cmos.csv", "--cer", "cer.json").out.splitlines()[1:]
    expected = [[name, str(rank), row[2]] for rank, (name, row) in enumerate(TRACK_3.items(), 1)]
    assert [line.split()[:3] for line in table] == expected


def test_the_q_column(cli):
    for scale, quality, runtime, q in TABLE_2:
        printed = cli("score", "--ws-psnr", quality, "--runtime", runtime, "--scale", scale).out
        assert float(printed) == pytest.approx(q, abs=0.011)


@pytest.mark.parametrize(
    ("means", "intervals", "ranks"),
    [
        ([2216, 2295, 2316, 2355, 2459, 2481, 2631, 2633, 2712], [47, 45, 44, 44, 40, 39, 32, 33, 29], "122233445"),  # noqa: E501
        ([2122, 2189, 2322, 2332, 2341, 2364, 2427, 2427, 2429, 2661], [53, 52, 42, 43, 43, 42, 43, 42, 40, 32], "1233334445"),  # noqa: E501
    ],
)  # fmt: skip
def test_the_tied_ranks_of_tracks_1_and_2(means, intervals, ranks):
    estimates = {
        n: Estimate(-m, ci) for n, (m, ci) in enumerate(zip(means, intervals, strict=True))
    }
    assert "".join(map(str, chained_ranks(estimates).values())) == ranks


def test_ranks_for_tau_b95():
    means = (4, 3.5, 3.3)
    narrow, wide = (
        list(map(Estimate, means, ci, strict=True)) for ci in ((0.6, 0.3, 0.2), (0.8, 0.4, 0.3))
    )
    assert (grouped_ranks(narrow), grouped_ranks(wide)) == ([3, 1.5, 1.5], [2, 2, 2])
    exact = [Estimate(mean, 0) for mean in (9, 2, 1)]
    found = correlations(narrow, exact)
    assert (found["spearman"], found["tau_b"]) == pytest.approx((1, 1))
    assert found["tau_b95"] == pytest.approx(2 / 6**0.5)
    assert correlations(wide, exact)["tau_b95"] is None


def test_refusals(cli):
    cli("score", "--cer", 0.2, ok=False).refused("people")
    cli("score", "--cmos", -4, "--cer", 0.2, ok=False).refused("-3 to 3")
    cli("score", "--cmos", -1, "--cer", 21.5, ok=False).refused("percentage")
    Path("v.csv").write_text("method,vote\na,-1\na,5\n")
    cli("score", "--votes", "v.csv", ok=False).refused("v.csv: line 3", "off the scale")
    Path("v.csv").write_text("method,vote\na,-1\nTotal,-1\n")
    cli("score", "--votes", "v.csv", ok=False).refused("line 3", "summary")
    Path("v.csv").write_text("method,vote\na,-1\nb,-2\n")
    methods = {"a": {"cer": 0.1, "per_qp": {"17": 0.1}}, "b": {"cer": 0.3, "per_qp": {"32": 0.3}}}
    Path("c.json").write_text(json.dumps({"methods": methods}))
    cli("score", "--votes", "v.csv", "--cer", "c.json", ok=False).refused("different QPs")


@pytest.mark.parametrize("qualities", [(30, 33, 35, 36), (0.6, 0.4, 0.3, 0.25)])
def test_bd_rate_is_the_share_of_bits_saved(qualities):
    anchor = list(zip((250, 500, 1000, 2000), qualities, strict=True))
    assert bd_rate(anchor, [(0.7 * rate, q) for rate, q in anchor]) == pytest.approx(-30)
    assert bd_rate(anchor, [(rate, q + 10) for rate, q in anchor]) is None
