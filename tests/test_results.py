"""What `predict` and `evaluate` report."""

import re

import numpy as np
import pytest
from sklearn import metrics
from tools import REAL_DATA_DIRECTORY, parse_json_lines, run_kinema, run_kinema_json, write_manifest


def test_predict_returns_probabilities_in_input_order(demo):
    rows = demo.read_rows("test")
    results = parse_json_lines(
        run_kinema("predict", demo.model, *[row["path"] for row in rows], "--json")
    )
    assert [item["path"] for item in results] == [str(row["path"]) for row in rows]
    for item in results:
        assert set(item) == {"path", "label", "labels", "scores"}
        assert set(item["scores"]) == {row["label"] for row in rows}
        assert sum(item["scores"].values()) == pytest.approx(1, abs=1e-4)
        assert item["labels"] == [item["label"]] == [max(item["scores"], key=item["scores"].get)]


def test_metrics_agree_with_scikit_learn(demo, static_clips, tmp_path):
    # Wrong labels, uneven classes and a clip without motion make the metrics differ.
    rows = demo.read_rows("test")[1:]
    for index in (0, 5, 11):
        rows[index]["label"] = "wave"
    rows.append({"path": static_clips[0], "label": "bend", "group": "still"})
    result = run_kinema_json(
        "evaluate", write_manifest(tmp_path / "a.csv", rows), "--model", demo.model
    )

    paths = [row["path"] for row in rows]
    predictions = parse_json_lines(run_kinema("predict", demo.model, *paths, "--json"))
    truth = np.array([row["label"] for row in rows])
    labels = [item["label"] or "(none)" for item in predictions]
    classes = result["classes"]
    precisions = [
        metrics.average_precision_score(
            truth == name, [item["scores"][name] for item in predictions]
        )
        for name in classes
    ]
    assert result["clips"] == len(rows)
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(truth, labels))
    assert result["mean_class_accuracy"] == pytest.approx(
        metrics.recall_score(truth, labels, labels=classes, average="macro")
    )
    assert result["map"] == pytest.approx(np.mean(precisions))
    assert result["confusion"] == metrics.confusion_matrix(truth, labels, labels=classes).tolist()


def test_leave_one_group_out_is_default_with_groups(small_manifest):
    result = run_kinema_json("evaluate", small_manifest)
    assert result["protocol"] == "leave-one-group-out"
    assert len({(item["group"], item["fold"]) for item in result["predictions"]}) == 3
    assert [(fold["training_clips"], fold["test_clips"]) for fold in result["folds"]] == [
        (6, 3)
    ] * 3
    stdout = run_kinema("evaluate", small_manifest).stdout
    assert re.search(r"jump +walk +wave\n", stdout)
    assert f"{result['mean_class_accuracy']:.1%}" in stdout


def test_fold_uses_only_training_clips(small_manifest, small_manifest_rows, tmp_path):
    tested = run_kinema_json("evaluate", small_manifest)["predictions"][0]
    others = [row for row in small_manifest_rows if row["group"] != tested["group"]]
    run_kinema("train", write_manifest(tmp_path / "a.csv", others), "-o", tmp_path / "model")
    assert (
        run_kinema_json("predict", tmp_path / "model", tested["path"])["scores"] == tested["scores"]
    )


def test_warns_of_leakage_without_groups(small_manifest_rows, tmp_path):
    rows = [{"path": row["path"], "label": row["label"]} for row in small_manifest_rows]
    result = run_kinema(
        "evaluate", write_manifest(tmp_path / "a.csv", rows), "--folds", 3, "--json"
    )
    assert parse_json_lines(result)[0]["protocol"] == "stratified-folds"
    assert "leak" in result.stderr


@pytest.mark.skipif(
    not (REAL_DATA_DIRECTORY / "weizmann").is_dir(), reason="no Weizmann in $KINEMA_DATA"
)
def test_weizmann_leave_one_person_out_accuracy():
    result = run_kinema_json("evaluate", REAL_DATA_DIRECTORY / "weizmann", "--recipe", "cells-vlat")
    assert (result["protocol"], len(result["folds"])) == ("leave-one-group-out", 9)
    assert result["mean_class_accuracy"] >= 0.94
