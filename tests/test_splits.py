"""Near-duplicates and rare classes in an evaluation."""

from pathlib import Path

import pytest
from tools import parse_json_lines, run_expecting_error, run_ffmpeg, run_kinema, write_manifest

SMALL = ("--set", "encoder.words=4", "--set", "encoder.dimensions=8")


def get_file_name(row):
    return f"{row['label']}-{row['group']}.mp4"


@pytest.fixture(scope="module")
def copy_rows(small_manifest_rows, tmp_path_factory):
    """A rescaled, re-encoded copy of each clip, in a group of its own."""
    directory = tmp_path_factory.mktemp("copies")
    options = ("-vf", "scale=1.5*iw:-2", "-q:v", 5)
    return [
        {
            "path": run_ffmpeg("-i", row["path"], *options, directory / get_file_name(row)),
            "label": row["label"],
            "group": "copies",
        }
        for row in small_manifest_rows
    ]


def select_columns(rows, *names):
    return [{name: row[name] for name in names} for row in rows]


def test_copies_share_fold(small_manifest_rows, copy_rows, tmp_path):
    rows = select_columns(small_manifest_rows + copy_rows, "path", "label")
    manifest = write_manifest(tmp_path / "a.csv", rows)
    (result,) = parse_json_lines(run_kinema("evaluate", manifest, "--folds", 3, "--json", *SMALL))
    folds = {Path(clip["path"]).resolve(): clip["fold"] for clip in result["predictions"]}
    for original, copy in zip(small_manifest_rows, copy_rows, strict=True):
        assert folds[original["path"].resolve()] == folds[copy["path"].resolve()]


def test_copies_in_other_group_are_rejected(small_manifest_rows, copy_rows, tmp_path):
    rows = select_columns(small_manifest_rows + copy_rows, "path", "label", "group")
    manifest = write_manifest(tmp_path / "a.csv", rows)
    assert "is a near-duplicate of" in run_expecting_error("evaluate", manifest, *SMALL)


def test_model_rejects_copies_of_training_clips(small_manifest, copy_rows, tmp_path):
    run_kinema("train", small_manifest, "-o", tmp_path / "model", *SMALL)
    manifest = write_manifest(tmp_path / "a.csv", copy_rows)
    error = run_expecting_error("evaluate", manifest, "--model", tmp_path / "model")
    assert error.count("is a near-duplicate of") == len(copy_rows)


def test_class_in_one_group_is_left_out(small_manifest_rows, tmp_path):
    group = small_manifest_rows[0]["group"]
    rows = [r for r in small_manifest_rows if r["label"] != "walk" or r["group"] == group]
    output = run_kinema("evaluate", write_manifest(tmp_path / "a.csv", rows), "--json", *SMALL)
    (result,) = parse_json_lines(output)
    assert (result["clips"], len(result["classes"])) == (6, 2)
    assert "not evaluated: 'walk'" in output.stderr
