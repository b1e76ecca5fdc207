"""Classification robustness of the default recipe."""

import shutil

import pytest
from tools import parse_json_lines, run_ffmpeg, run_kinema, run_kinema_json, write_manifest


def predict_labels_and_scores(model, rows):
    results = parse_json_lines(
        run_kinema("predict", model, *[row["path"] for row in rows], "--json")
    )
    return [(item["label"], item["scores"].get(item["label"])) for item in results]


def filter_by_label(rows, *labels):
    return [row for row in rows if row["label"] in labels]


def test_two_distinct_classes_give_confident_scores(demo, tmp_path):
    manifest = write_manifest(
        tmp_path / "a.csv", filter_by_label(demo.read_rows("train"), "walk", "wave")
    )
    run_kinema("train", manifest, "-o", tmp_path / "model")
    unseen = filter_by_label(demo.read_rows("test"), "walk", "wave")
    actual = predict_labels_and_scores(tmp_path / "model", unseen)
    assert [label for label, _ in actual] == [row["label"] for row in unseen]
    assert min(score for _, score in actual) > 0.75


def test_small_actor_in_wide_frame_keeps_label(demo, tmp_path):
    rows = list({row["label"]: row for row in demo.read_rows("test")}.values())
    for row in rows:
        row["path"] = run_ffmpeg(
            *("-i", row["path"], "-vf", "pad=iw*4:ih*3:iw*2.5:ih*1.5:gray", "-preset", "ultrafast"),
            tmp_path / f"{row['label']}.mp4",
        )
    actual = predict_labels_and_scores(demo.model, rows)
    assert [label for label, _ in actual] == [row["label"] for row in rows]


def test_mirroring_is_disabled_for_left_and_right_classes(demo, tmp_path):
    rows = []
    for index, row in enumerate(filter_by_label(demo.read_rows("train"), "squat")):
        for label, left in (("left", "200-2*n"), ("right", "40+2*n")):
            sliding = f"[1]scale=-2:160[a];[0][a]overlay=x={left}:y=40:shortest=1"
            path = run_ffmpeg(
                *("-f", "lavfi", "-i", "color=gray:s=480x240", "-i", row["path"]),
                *("-filter_complex", sliding, "-preset", "ultrafast"),
                tmp_path / f"{label}{index}.mp4",
            )
            rows.append({"path": path, "label": label, "group": row["group"]})
    manifest = write_manifest(tmp_path / "a.csv", rows)
    assert "mirror images" not in run_kinema("train", manifest, "-o", tmp_path / "model").stdout
    assert run_kinema_json("evaluate", manifest, "--folds", 3)["accuracy"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_duplicate_videos_are_in_same_fold(demo, tmp_path, seed):
    rows = filter_by_label(demo.read_rows("train"), "walk", "wave")
    copy = shutil.copy(rows[0]["path"], tmp_path / "copy.mp4")
    rows.append({**rows[0], "path": copy, "group": "another"})
    manifest = write_manifest(tmp_path / "a.csv", rows)
    tested = run_kinema_json("evaluate", manifest, "--folds", 3, "--seed", seed)["predictions"]
    fold_by_group = {item["group"]: item["fold"] for item in tested}
    assert fold_by_group["another"] == fold_by_group[rows[0]["group"]]


@pytest.mark.parametrize("recipe", ["default", "cells-vlat"])
def test_classifies_shapes_on_blank_background(tmp_path, recipe):
    def write_square_clip(name, side, x, y):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return run_ffmpeg(
            *("-f", "lavfi", "-i", "color=black:s=160x120"),
            *("-f", "lavfi", "-i", f"color=white:s={side}x{side}"),
            *("-filter_complex", f"overlay=x={x}:y={y}", "-frames:v", 40, tmp_path / name),
        )

    for side in (16, 20, 28):
        write_square_clip(f"clips/across/{side}.mp4", side, "10+2*n", 2 * side)
        write_square_clip(f"clips/down/{side}.mp4", side, 4 * side, "4+2*n")
    run_kinema("train", tmp_path / "clips", "-o", tmp_path / "model", "--recipe", recipe)
    unseen = [
        write_square_clip("a.mp4", 24, "30+1.5*n", 70),
        write_square_clip("b.mp4", 24, 20, "10+1.5*n"),
    ]
    actual = predict_labels_and_scores(tmp_path / "model", [{"path": path} for path in unseen])
    assert [label for label, _ in actual] == ["across", "down"]
