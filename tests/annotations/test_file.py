"""The annotation file."""

import json
from pathlib import Path

import jsonschema
import pytest

from screensr.annotations.file import (
    Annotations,
    Clip,
    load_annotations,
    relative_name,
    save_annotations,
)

ANNOTATIONS = Path(__file__).parents[2] / "annotations"


def document(**region):
    regions = [{"frame": 0, "box": [1, 2, 30, 12], "text": "a"} | change for change in ({}, region)]
    return {
        "version": 1,
        "clips": [{"video": "a.mp4", "width": 64, "height": 48, "regions": regions}],
    }


def test_unknown_keys_survive_and_nothing_is_added():
    data = document(note={"by": [1, None]}) | {"project": "x"}
    data["clips"][0]["fps"] = 30
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        Path("a.json").write_text(json.dumps(data), encoding)
        save_annotations(Path("b.json"), load_annotations(Path("a.json")))
        assert json.loads(Path("b.json").read_text()) == data


@pytest.mark.parametrize(
    ("region", "cause"),
    [
        ({"box": [5, 5, 5, 9]}, "is empty"),
        ({"box": [0, 0, 65, 9]}, "leaves the 64x48 picture"),
        ({"box": [0, 0, 9]}, "box"),
        ({"box": [0, 0, 9.5, 9]}, "integer"),
        ({"frame": -1}, "frame"),
        ({"frame": True}, "whole number"),
        ({"text": 12}, "text"),
        ({"origin": "robot"}, "origin"),
    ],
)
def test_a_fault_names_the_clip_the_region_and_the_cause(cli, region, cause):
    Path("a.json").write_text(json.dumps(document(**region)))
    cli("cer", "--annotations", "a.json", ok=False).refused("a.json", "a.mp4", "region 2", cause)


def test_the_schema_and_the_benchmark_are_current():
    schema = json.loads((ANNOTATIONS / "schema.json").read_text())
    assert schema == Annotations.model_json_schema()
    jsonschema.validate(json.loads((ANNOTATIONS / "benchmark.json").read_text("utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document(frame=-1), schema)


def test_a_clip_is_named_and_found_through_linked_folders(tmp_path):
    for folder in ("deep/labels", "clips", "disk"):
        Path(folder).mkdir(parents=True)
    Path("labels").symlink_to("deep/labels")
    Path("data").symlink_to("disk")
    (video := Path("clips/a.mp4")).touch()
    assert relative_name(video, Path("labels")) == "../../clips/a.mp4"
    assert relative_name(Path("data/b.mp4"), Path()) == "data/b.mp4"
    # The last is what 0.3.0 wrote through the link.
    for name in ("../../clips/a.mp4", "..\\..\\clips\\a.mp4", "../clips/a.mp4"):
        clip = Clip(video=name, width=9, height=9, regions=[])
        assert clip.path(tmp_path / "labels") == tmp_path / video
