"""End-to-end protocol tests on synthetic directory trees. Metrics are not benchmark results."""

import itertools
import re
import shutil
import statistics

import numpy as np
import pytest
from sklearn import metrics
from tools import (
    REAL_DATA_DIRECTORY,
    run_expecting_error,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

TINY_RECIPE = ["--recipe=cells-vlat", "--set=video.area=4096"]
TINY_RECIPE += ["--set=encoder.words=1", "--set=encoder.dimensions=8"]
RIGHT, LEFT, DOWN, UP = (1, 0), (-1, 0), (0, 1), (0, -1)


@pytest.fixture
def write_clip(tmp_path):
    """Writes a moving square per direction. A name without an extension gives an image sequence."""
    seeds = itertools.count()

    def write_moving_squares(name, *directions, frames=20, rate=25):
        random = np.random.default_rng(next(seeds))
        images = np.full((frames, 64, 64), 40, np.uint8)
        for direction in directions:
            square, start = random.integers(120, 255, (14, 14)), random.integers(21, 29, 2)
            for time, image in enumerate(images):
                x, y = start + np.multiply(direction, time * 20 // frames)
                image[y : y + 14, x : x + 14] = square
        path = tmp_path / name
        (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)
        if path.suffix:
            stream = b"".join(b"FRAME\n" + image.tobytes() for image in images)
            path.write_bytes(f"YUV4MPEG2 W64 H64 F{rate}:1 Cmono\n".encode() + stream)
        else:
            for index, image in enumerate(images):
                (path / f"{index}.pgm").write_bytes(b"P5\n64 64\n255\n" + image.tobytes())
        return path

    return write_moving_squares


def write_lines(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\r\n" for line in lines))


def run_evaluation(*arguments):
    return run_kinema_json("evaluate", *arguments, *TINY_RECIPE)


def get_fold_sizes(result):
    return [(fold["training_clips"], fold["test_clips"]) for fold in result["folds"]]


def assert_agrees_with_scikit_learn(result):
    classes, predictions = result["classes"], result["predictions"]
    truth = np.array([[name in item["truth"] for name in classes] for item in predictions])
    predicted = np.array([[name in item["labels"] for name in classes] for item in predictions])
    scores = np.array([[item["scores"][name] for name in classes] for item in predictions])
    assert result["map"] == pytest.approx(metrics.average_precision_score(truth, scores))
    assert result["mean_class_accuracy"] == pytest.approx(
        metrics.recall_score(truth, predicted, average="macro")
    )
    assert result["accuracy"] == pytest.approx(
        np.mean([item["label"] in item["truth"] for item in predictions])
    )
    reference_metrics = metrics.precision_recall_fscore_support(
        truth, predicted, zero_division=np.nan
    )
    for index, class_metrics in enumerate(result["per_class"].values()):
        precision, recall, _, clips = (values[index] for values in reference_metrics)
        assert class_metrics["precision"] == (
            None if np.isnan(precision) else pytest.approx(precision)
        )
        assert (class_metrics["recall"], class_metrics["clips"]) == (pytest.approx(recall), clips)
        ranking = truth[:, index], scores[:, index]
        assert class_metrics["average_precision"] == pytest.approx(
            metrics.average_precision_score(*ranking)
        )
        precisions, recalls, thresholds = metrics.precision_recall_curve(*ranking)
        rises = np.column_stack([thresholds, recalls[:-1], precisions[:-1]])[np.diff(recalls) < 0]
        np.testing.assert_allclose(
            [list(point.values()) for point in class_metrics["curve"]], rises[::-1]
        )


@pytest.fixture
def ucf101(write_clip, tmp_path):
    """Four groups of two classes. The second group's archer goes the wrong way."""
    names = {}
    for group, (label, direction) in itertools.product(
        range(1, 5), [("Archery", UP), ("YoYo", DOWN)]
    ):
        name = f"{label}/v_{label}_g0{group}_c01.avi"
        write_clip(f"UCF-101/{name}", DOWN if group == 2 else direction)
        names[name] = group
    for split in (1, 2, 3):
        lists = tmp_path / "ucfTrainTestlist"
        write_lines(lists / f"testlist0{split}.txt", [n for n in names if names[n] == split])
        write_lines(lists / f"trainlist0{split}.txt", [n for n in names if names[n] != split])
    return tmp_path / "UCF-101"


def test_three_splits_are_reported_and_averaged(ucf101):
    result = run_evaluation(ucf101, "--protocol", "ucf101")
    assert (result["protocol"], get_fold_sizes(result)) == ("ucf101", [(6, 2)] * 3)
    for key, spread in result["over_splits"].items():
        per_split = [fold[key] for fold in result["folds"]]
        assert spread == pytest.approx(
            {"mean": np.mean(per_split), "deviation": statistics.stdev(per_split)}
        )
    assert result["over_splits"]["accuracy"]["deviation"] > 0
    assert_agrees_with_scikit_learn(result)

    stdout = run_kinema("evaluate", ucf101, "--protocol", "ucf101", *TINY_RECIPE).stdout
    assert re.search(r"\nsplit 3 +6 +2 .*\nMean ", stdout)
    low, high = result["accuracy_interval"]
    assert f"(95% interval: {low:.1%} to {high:.1%})" in stdout


def test_single_split_can_be_trained_and_tested_separately(ucf101, tmp_path):
    complete = run_evaluation(ucf101, "--split", 3)
    assert (get_fold_sizes(complete), complete["over_splits"]) == ([(6, 2)], None)
    run_kinema("train", ucf101, "--split", 3, "-o", tmp_path / "model", *TINY_RECIPE)
    separate = run_kinema_json("evaluate", ucf101, "--split", 3, "--model", tmp_path / "model")
    assert separate["predictions"] == complete["predictions"]


def test_every_command_reports_partial_dataset(ucf101, tmp_path):
    for arguments in (
        ["inspect", ucf101],
        ["train", ucf101, "-o", tmp_path / "model", *TINY_RECIPE],
        ["evaluate", ucf101, "--folds", 2, *TINY_RECIPE],
        ["evaluate", ucf101, "--model", tmp_path / "model", "--allow-overlap"],
        ["evaluate", ucf101, "--test", ucf101, "--allow-overlap", *TINY_RECIPE],
    ):
        assert (
            "partial copy: a subset of UCF101 (8 of 13320 videos)" in run_kinema(*arguments).stdout
        )
        assert run_kinema_json(*arguments)["partial"] is True


def test_kth_tunes_on_validation_persons(write_clip, tmp_path):
    # The validation persons do each action the other way, so tuning on them finds nothing right.
    ranges = []
    for person, (action, direction) in itertools.product(
        ("11", "12", "13", "14", "15", "16", "01", "02"), [("boxing", 1), ("walking", -1)]
    ):
        video = f"person{person}_{action}_d1"
        write_clip(
            f"kth/{video}_uncomp.avi", (0, -direction if person == "01" else direction), frames=40
        )
        ranges.append(f"{video}\tframes\t1-20, 21-40")
    write_lines(tmp_path / "kth/00sequences.txt", ranges)
    assert get_fold_sizes(run_evaluation(tmp_path / "kth", "--protocol", "kth")) == [(28, 4)]
    assert get_fold_sizes(
        run_evaluation(tmp_path / "kth", "--protocol", "kth", "--whole-videos")
    ) == [(14, 2)]
    arguments = ["train", tmp_path / "kth", "--split", 1, "-o", tmp_path / "model", *TINY_RECIPE]
    trained = run_kinema_json(*arguments)
    assert (trained["clips"], trained["validation_accuracy"]) == (28, 0)


def test_ucf_sports_trains_on_mirror_images_of_the_other_videos(write_clip, tmp_path):
    for index, direction in enumerate([RIGHT, LEFT], 1):
        write_clip(f"sports/Run-Side/00{index}/a.avi", direction, rate=10)
        write_clip(f"sports/Run-Side/00{index}/jpeg", direction)
        write_clip(f"sports/Diving-Side/00{index}", DOWN)
    arguments = [tmp_path / "sports", "--protocol", "ucf-sports", "--set=training.mirror=off"]
    result = run_evaluation(*arguments)
    assert get_fold_sizes(result) == [(3, 1)] * 4
    assert all(fold["mirrored"] for fold in result["folds"])
    assert run_evaluation(*arguments, "--fps", 60)["predictions"] == result["predictions"]
    write_clip("sports/Run-Side/003/a.avi", RIGHT, rate=10)
    write_clip("sports/Diving-Side/003", DOWN)
    grid = ("--protocol", "ucf-sports", "--grid", "training.mirror=off,on")
    assert "cannot vary" in run_expecting_error("study", "sweep", tmp_path / "sports", *grid)


def test_hollywood2_is_multilabel(write_clip, tmp_path):
    directions = {"Run": RIGHT, "SitDown": DOWN, "StandUp": UP}
    clip_labels = [["Run"], ["SitDown"], ["StandUp"], ["Run", "SitDown"], ["Run", "StandUp"]] * 2
    for side in ("train", "test"):
        clips = {f"actionclip{side}{index:05}": labels for index, labels in enumerate(clip_labels)}
        for index, (name, labels) in enumerate(clips.items()):
            # Test clips without motion have tied scores, and no label.
            is_static = side == "test" and index < 3
            write_clip(
                f"H2/AVIClips/{name}.avi",
                *[(0, 0) if is_static else directions[item] for item in labels],
            )
        for label in directions:
            lines = [f"{name} {1 if label in clips[name] else -1:2}" for name in clips]
            write_lines(tmp_path / f"H2/ClipSets/{label}_{side}.txt", lines)
    result = run_evaluation(tmp_path / "H2", "--protocol", "hollywood2")
    assert [item["truth"] for item in result["predictions"]] == clip_labels
    assert any(len(item["labels"]) > 1 for item in result["predictions"])
    assert_agrees_with_scikit_learn(result)


def test_repeated_splits_do_not_divide_groups(ucf101):
    result = run_evaluation(ucf101, "--repeats", 4, "--test-share", 0.5)
    assert (result["protocol"], get_fold_sizes(result)) == ("repeated-splits", [(4, 4)] * 4)
    assert len({(item["fold"], item["group"]) for item in result["predictions"]}) == 8
    assert result["over_splits"]["accuracy"]["mean"] == pytest.approx(result["accuracy"])
    assert_agrees_with_scikit_learn(result)


def test_cross_dataset_evaluation(write_clip, tmp_path):
    for index, (label, direction) in itertools.product(range(3), [("rise", UP), ("fall", DOWN)]):
        write_clip(f"a/{label}/{index}.avi", direction)
    for label, direction in [("Rising", UP), ("Falls", DOWN), ("slide", LEFT)]:
        write_clip(f"b/{label}/0.avi", direction)
    result = run_evaluation(tmp_path / "a", "--test", tmp_path / "b")
    assert (result["protocol"], get_fold_sizes(result), result["partial"]) == (
        "cross-set",
        [(6, 2)],
        False,
    )
    assert result["confusion"] == [[1, 0], [0, 1]]
    assert result["accuracy_interval"][0] < 0.5
    assert "'slide'" in result["protocol_description"]

    copy = shutil.copy(tmp_path / "a/fall/1.avi", tmp_path / "b/Falls/copy.avi")
    message = run_expecting_error(
        "evaluate", tmp_path / "a", "--test", tmp_path / "b", *TINY_RECIPE
    )
    assert f"{copy} is the same video as {tmp_path / 'a/fall/1.avi'}" in message


def test_test_set_size_does_not_affect_training(demo, tmp_path):
    """However many clips are tested, the training clips give a full sample for codebooks."""
    rows = [row for row in demo.read_rows("train") if row["label"] in ("jump", "walk", "wave")]
    small = write_manifest(tmp_path / "small.csv", [r for r in rows if r["group"] == "figure01"])
    large = write_manifest(tmp_path / "large.csv", [r for r in rows if r["group"] != "figure01"])
    setting = ("--set", "encoder.sample=1000", "--set", "encoder.words=4")
    run_kinema("train", small, "-o", tmp_path / "model", *setting)
    separate = run_kinema_json("evaluate", large, "--model", tmp_path / "model")["predictions"]
    together = run_kinema_json("evaluate", small, "--test", large, *setting)["predictions"]
    assert [item["scores"] for item in together] == [item["scores"] for item in separate]


def test_incomplete_split_list_fails_only_when_required(write_clip, tmp_path):
    for name in ("A/v_A_g01_c01.avi", "B/v_B_g01_c01.avi"):
        write_clip(f"UCF-101/{name}", RIGHT)
    lists = tmp_path / "ucfTrainTestlist"
    lists.mkdir()
    (lists / "trainlist01.txt").write_text("A/v_A_g01_c01.avi 1\n")
    assert "not used" in run_kinema("inspect", tmp_path / "UCF-101").stderr
    assert "test list" in run_expecting_error("inspect", tmp_path / "UCF-101", "--splits", lists)


def test_rejects_group_in_both_datasets(small_manifest, demo, tmp_path):
    group = run_kinema_json("inspect", small_manifest)["groups"].popitem()[0]
    rows = [{"path": demo.get_test_clip("wave"), "label": "wave", "group": group}]
    assert group in run_expecting_error(
        "evaluate", small_manifest, "--test", write_manifest(tmp_path / "a.csv", rows)
    )


@pytest.mark.skipif(
    not (REAL_DATA_DIRECTORY / "ucf101-10").is_dir(), reason="no UCF101 in $KINEMA_DATA"
)
def test_ucf101_without_test_videos_suggests_protocol():
    message = run_expecting_error(
        "evaluate", REAL_DATA_DIRECTORY / "ucf101-10", "--protocol", "ucf101"
    )
    assert "partial copy of UCF101 (528 of 13320 videos) has none of the test videos" in message
    assert "protocol group-folds" in message
