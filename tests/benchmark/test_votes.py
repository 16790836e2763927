"""Tables of votes, and the ranks that `screensr score` gives from them."""

import itertools
import json
from pathlib import Path
from statistics import fmean, stdev

import pytest

RATED = "rater,method,clip,level,vote,shown\n"
VOTES = [-3, -2, -2, 0, -1]
FILES = {
    "raw": "method,vote\n" + "".join(f"ours,{vote}\n" for vote in VOTES),
    "typed": "\ufeffResults\r\n\r\nRater; Method ;VOTE\r\n"
    + "".join(f"x;{'Ours' if vote else 'ours '};{vote},0\r\n;;\r\n" for vote in VOTES).replace(
        "-", "−"
    ),
    "per clip": "file_url,n,CMOS,std,95%CI,short_file_name,vote_1,vote_2,vote_3\n"
    "https://x.example/ours/a.mp4,3,-2.33,0.58,0.65,a.mp4,-3,-2,-2\n"
    "https://x.example/ours/b.mp4,2,-0.5,0.71,0.98,b.mp4,0,-1,\n",
    "documented": "file_url,vote_1,vote_2,vote_3\nours/a.mp4,-3,-2,-2\nours/b.mp4,0,-1,\n",
    "per worker": "HITId,workerid,file,short_file_name,vote\n"
    + "".join(f"{n},w,https://x.example/ours/a.mp4,a.mp4,{v}\n" for n, v in enumerate(VOTES)),
    "per condition": f"condition_name,n,CMOS,std,95%CI\nours,5,-1.6,{stdev(VOTES)},1\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_every_form_of_votes_gives_the_same_cmos(cli, kind):
    Path("v.csv").write_text(FILES[kind], "utf-8", newline="")
    [row] = cli("score", "--votes", "v.csv", "--json").json["methods"].values()
    expected = (5, -1.6, 1.96 * stdev(VOTES) / 5**0.5)
    assert (row["votes"], row["cmos"], row["cmos_ci95"]) == pytest.approx(expected)


def ranked(cli, *tables, options=()):
    """Each method's number of votes and its CMOS, and the messages."""
    for number, table in enumerate(tables):
        Path(f"{number}.csv").write_text(table)
    result = cli("score", *(f"--votes={n}.csv" for n in range(len(tables))), *options, "--json")
    return {n: (m["votes"], m["cmos"]) for n, m in result.json["methods"].items()}, result.err


def test_a_raters_vote_counts_once_however_many_files_hold_it(cli):
    ann = RATED + "Ann,ours,a.mp4,22,-3,first\nAnn,ours,b.mp4,22,-1,first\n"
    everyone = ann.replace("Ann", "ann").replace(",22,", ",22.0,") + "Bo,ours,a.mp4,22,1,first\n"
    for tables in ([ann, everyone], [ann + everyone]):
        assert ranked(cli, *tables) == (
            {"ours": (3, -1)},
            "2 repeated vote(s) were counted once.\n",
        )
    assert ranked(cli, ann, RATED + "Ann,ours,a.mp4,22,-1,second\n")[0] == {"ours": (2, -1.5)}


def test_votes_with_no_rater_all_count_but_a_file_counts_once(cli):
    table = "method,vote\nours,-1\nours,-1\n"
    assert ranked(cli, table, table, options=["--votes", "./0.csv"])[0] == {"ours": (4, -1)}


def test_methods_are_ranked_at_the_qps_that_all_were_rated_and_scored_at(cli):
    votes = RATED + "r,a,x,17,0,\nr,a,x,32,-3,\nr,b,x,32,-2,\n"
    rates = {"a": {"17": 0.0, "32": 0.4}, "b": {"32": 0.3}}
    methods = {name: {"cer": fmean(row.values()), "per_qp": row} for name, row in rates.items()}
    Path("c.json").write_text(json.dumps({"methods": methods}))
    found, messages = ranked(cli, votes, options=["--cer", "c.json"])
    assert list(found.items()) == [("b", (1, -2)), ("a", (1, -3))]
    assert "only the votes at 32 count" in messages
    scores = cli("score", "--votes", "0.csv", "--cer", "c.json", "--json").json["methods"]
    assert scores["a"]["score"] == pytest.approx((1 + 0.4) / 2)
    Path("v.csv").write_text("file_url,vote_1\na/x_qp17.mp4,0\nb/x_qp32.mp4,-2\n")
    cli("score", "--votes", "v.csv", ok=False).refused("v.csv", "a: 17; b: 32", "cannot be ranked")


@pytest.mark.parametrize("keys", [("model", "qp"), ("team", "quality"), ("system", "bitrate")])
def test_the_toolkits_table_with_two_condition_keys(cli, keys):
    """It has a row for each method, for each QP, and for each pair."""
    votes = {
        ("a", "22"): [0, -1],
        ("a", "32"): [-1, -2],
        ("b", "22"): [-2, -2],
        ("b", "32"): [-3, -3],
    }
    lines = [f"condition_name,{','.join(keys)},n,CMOS,std,95%CI"]
    for method, qp in list(itertools.product(["", "a", "b"], ["", "22", "32"]))[1:]:
        own = [
            v for (m, q), row in votes.items() if method in ("", m) and qp in ("", q) for v in row
        ]
        name = f"{method}____{qp}".strip("_")
        lines.append(f"{name},{method},{qp},{len(own)},{fmean(own)},{stdev(own)},0")
    assert ranked(cli, "\n".join(lines)) == ({"a": (4, -1), "b": (4, -2.5)}, "")


def test_votes_on_shrunken_clips_are_counted_in_a_note(cli):
    rows = "ours,-1,1920x1080,1920x1080\nours,-2,1920x1080,1280x720\nours,-3,,\n"
    found, messages = ranked(cli, "method,vote,clip_size,shown_size\n" + rows)
    assert found == {"ours": (3, -2)}
    assert messages.startswith("1 vote(s) were cast on clips that were not shown pixel for pixel")
