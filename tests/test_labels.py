"""Dataset layouts, manifests and label validation."""

import os
import shutil

import pytest
from tools import run_expecting_error, run_kinema, run_kinema_json, write_manifest


def train_model(data, *options):
    model = data.parent / "trained.kinema"
    run_kinema("train", data, "-o", model, *options)
    return model.read_bytes()


def write_class_directories(rows, directory):
    for row in rows:
        (directory / row["label"]).mkdir(parents=True, exist_ok=True)
        shutil.copy(row["path"], directory / row["label"])
    return directory


def test_spreadsheet_manifest_gives_same_model_as_clean_manifest(small_manifest_rows, tmp_path):
    clean = [row | {"start": 0.2, "end": 1.8} for row in small_manifest_rows]
    lines = ["\ufeffMy clips;;;;", "", " End ;LABEL;Start;Group;Path"]
    for row in small_manifest_rows:
        path = os.path.relpath(row["path"], tmp_path).replace("/", "\\")
        lines += [f'00:00:01.800; {row["label"]} ;0,2;{row["group"]};"{path}"', ";;;;"]
    (tmp_path / "saved.csv").write_text("\r\n".join(lines), encoding="utf-8")
    assert train_model(tmp_path / "saved.csv") == train_model(
        write_manifest(tmp_path / "a.csv", clean)
    )
    assert run_kinema_json("evaluate", tmp_path / "saved.csv") == run_kinema_json(
        "evaluate", tmp_path / "a.csv"
    )


@pytest.mark.parametrize("names", [("start", "stop"), ("start", "duration"), ("onset", "offset")])
def test_rejects_misnamed_time_columns(small_manifest_rows, tmp_path, names):
    rows = [row | dict(zip(names, (0.2, 1.8), strict=True)) for row in small_manifest_rows]
    assert f"'{names[1]}'" in run_expecting_error(
        "inspect", write_manifest(tmp_path / "a.csv", rows)
    )


def test_duration_column_alone_only_warns(small_manifest_rows, tmp_path):
    data = write_manifest(
        tmp_path / "a.csv", [row | {"duration": 2} for row in small_manifest_rows]
    )
    assert "not used: 'duration'" in run_kinema("inspect", data).stderr


def test_warns_of_duplicate_clip_in_two_classes(small_manifest_rows, tmp_path):
    clips = write_class_directories(small_manifest_rows, tmp_path / "clips")
    shutil.copy(clips / "walk/figure01.mp4", clips / "wave/stray.mp4")
    warnings = run_kinema("train", clips, "-o", tmp_path / "model").stderr
    assert "walk/figure01.mp4 and wave/stray.mp4" in warnings


def test_ignores_non_video_files_in_class_directories(small_manifest_rows, tmp_path):
    clips = write_class_directories(small_manifest_rows, tmp_path / "clips")
    for name in (".DS_Store", "._clip.mp4", "Thumbs.db", "notes.txt", "clip.srt"):
        (clips / "walk" / name).write_text("litter")
    info = run_kinema_json("inspect", clips, "--group-by", r"figure\d+")
    assert info["clips_per_class"] == {"jump": 3, "walk": 3, "wave": 3}
    assert list(info["groups"].values()) == [3, 3, 3]
    assert run_kinema_json("train", clips, "-o", tmp_path / "model")["clips"] == 9
    assert run_kinema_json("evaluate", clips, "--folds", 2)["clips"] == 9


@pytest.mark.parametrize(
    ("change", "expected_fragment"),
    [
        ({"path": "absent.mp4"}, "absent.mp4"),
        ({"label": ""}, "label"),
        ({"label": "JUMP"}, "'jump'"),
        ({"start": 1.5, "end": 0.5}, "end"),
        ({"start": 0, "end": 99}, "99"),
    ],
)
def test_invalid_row_error_has_file_and_line(
    small_manifest_rows, tmp_path, change, expected_fragment
):
    rows = [row | {"start": "", "end": ""} for row in small_manifest_rows]
    rows[4] |= change
    data = write_manifest(tmp_path / "a.csv", rows)
    for message in (
        run_expecting_error("train", data, "-o", tmp_path / "model"),
        run_expecting_error("evaluate", data),
    ):
        assert "a.csv:6" in message
        assert expected_fragment in message
    assert not (tmp_path / "model").exists()


def test_reports_too_few_classes_or_clips(small_manifest_rows, tmp_path):
    walks = [row for row in small_manifest_rows if row["label"] == "walk"]
    one_class = write_manifest(tmp_path / "a.csv", walks)
    assert "walk" in run_expecting_error("train", one_class, "-o", tmp_path / "model")
    assert "walk" in run_expecting_error("evaluate", one_class)

    wave = next(row for row in small_manifest_rows if row["label"] == "wave")
    one_wave = write_manifest(tmp_path / "b.csv", [*walks, wave])
    assert "wave" in run_expecting_error("evaluate", one_wave)
    assert "note:" in run_kinema("train", one_wave, "-o", tmp_path / "model").stderr


@pytest.mark.parametrize("command", [["train", "-o", "model"], ["evaluate"]])
def test_too_few_features_shrink_codebook_with_warning(small_manifest, tmp_path, command):
    result = run_kinema(
        *command, small_manifest, "--recipe=cuboids-bow", "--set=encoder.words=4000", cwd=tmp_path
    )
    assert "4000" in result.stderr


@pytest.mark.parametrize("command", [["train", "-o", "model"], ["evaluate"]])
def test_multiple_subjects_require_subject_option(small_manifest_rows, tmp_path, command):
    rows = [row | {"subject": "ann", "start": 0, "end": 1} for row in small_manifest_rows]
    rows += [row | {"subject": "bo", "start": 1, "end": 2} for row in small_manifest_rows]
    arguments = [*command, write_manifest(tmp_path / "a.csv", rows), "--coded", "none"]
    assert "--subject" in run_expecting_error(*arguments, cwd=tmp_path)
    assert run_kinema_json(*arguments, "--subject", "bo", cwd=tmp_path)["clips"] == 9
    assert run_kinema_json(*arguments, "--subject", "all", cwd=tmp_path)["clips"] == 18


def test_skipped_videos_are_reported_but_not_stored(small_manifest_rows, tmp_path):
    clips = write_class_directories(small_manifest_rows, tmp_path / "clips")
    (clips / "wave/text.mp4").write_text("not a video")
    assert "text.mp4" in run_kinema("train", clips, "-o", tmp_path / "model", "--skip-bad").stdout
    assert "text.mp4" not in run_kinema("inspect", tmp_path / "model").stdout


def test_rejects_duplicate_video_across_split(small_manifest_rows, tmp_path):
    rows = [
        {"path": row["path"], "label": row["label"], "split": "train"}
        for row in small_manifest_rows
    ]
    rows.append(rows[0] | {"path": shutil.copy(rows[0]["path"], tmp_path / "copy.mp4")})
    rows[-1]["split"] = "test"
    data = write_manifest(tmp_path / "a.csv", rows)
    message = run_expecting_error("evaluate", data)
    assert "copy.mp4" in message
    assert rows[0]["path"].name in message
    assert run_kinema_json("evaluate", data, "--allow-overlap")["protocol"] == "split"


def test_rejects_group_across_split(small_manifest_rows, tmp_path):
    rows = [row | {"split": "train"} for row in small_manifest_rows]
    rows[0]["split"] = "test"
    assert rows[0]["group"] in run_expecting_error(
        "evaluate", write_manifest(tmp_path / "a.csv", rows)
    )


def test_rejects_evaluation_on_training_clips(demo, small_manifest):
    assert "--allow-overlap" in run_expecting_error(
        "evaluate", small_manifest, "--model", demo.model
    )
    assert (
        run_kinema_json("evaluate", small_manifest, "--model", demo.model, "--allow-overlap")[
            "clips"
        ]
        == 9
    )


def test_intervals_of_one_recording_are_one_group(small_manifest_rows, tmp_path):
    rows = [
        {"path": row["path"], "label": row["label"], "start": start, "end": start + 1}
        for row in small_manifest_rows
        for start in (0, 1)
    ]
    result = run_kinema_json("evaluate", write_manifest(tmp_path / "a.csv", rows), "--folds", 3)
    assert result["clips"] == 18
    assert len({(item["path"], item["fold"]) for item in result["predictions"]}) == 9


def test_static_clip_gets_class_trained_on_static_clips(
    small_manifest_rows, static_clips, tmp_path
):
    *seen, unseen = static_clips
    static_rows = [{"path": path, "label": "rest", "group": path.stem} for path in seen]
    run_kinema(
        "train",
        write_manifest(tmp_path / "a.csv", small_manifest_rows + static_rows),
        "-o",
        tmp_path / "m",
    )
    assert run_kinema_json("predict", tmp_path / "m", unseen)["label"] == "rest"
    data = write_manifest(tmp_path / "b.csv", [{"path": unseen, "label": "rest"}])
    assert run_kinema_json("evaluate", data, "--model", tmp_path / "m")["accuracy"] == 1


def test_minority_class_is_recalled(demo, tmp_path):
    def write_imbalanced_manifest(part, wave_count):
        rows = [row | {"label": "other"} for row in demo.read_rows(part) if row["label"] != "wave"]
        rows += [row for row in demo.read_rows(part) if row["label"] == "wave"][:wave_count]
        return write_manifest(tmp_path / f"{part}.csv", rows)

    run_kinema("train", write_imbalanced_manifest("train", wave_count=4), "-o", tmp_path / "m")
    result = run_kinema_json(
        "evaluate", write_imbalanced_manifest("test", wave_count=3), "--model", tmp_path / "m"
    )
    assert result["per_class"]["wave"]["recall"] > 0.5
    assert result["per_class"]["other"]["recall"] > 0.9


def test_scan_tables_escape_formulas(small_manifest_rows, tmp_path):
    rows = [row | {"label": "=" + row["label"]} for row in small_manifest_rows]
    run_kinema("train", write_manifest(tmp_path / "a.csv", rows), "-o", tmp_path / "m")
    tables = ["-o", "1.csv", "--scores", "2.csv", "--summary", "3.csv"]
    run_kinema("scan", "m", rows[0]["path"], *tables, cwd=tmp_path)
    for name in tables[1::2]:
        text = (tmp_path / name).read_text()
        assert text.count("=") == text.count("'=") > 0


def test_special_characters_in_labels_are_preserved_and_escaped(small_manifest_rows, tmp_path):
    names = {"jump": '../=1+"2"', "walk": "歩く\u202e", "wave": "<b>\\n</b>"}
    rows = [row | {"label": names[row["label"]]} for row in small_manifest_rows]
    data = write_manifest(tmp_path / "a.csv", rows)
    assert "\u202e" not in run_kinema("train", data, "-o", tmp_path / "m").stdout
    scores = run_kinema_json("predict", tmp_path / "m", rows[0]["path"])["scores"]
    assert set(scores) == set(names.values())
    assert "\u202e" not in run_kinema("evaluate", data).stdout
    assert set(run_kinema_json("evaluate", data)["classes"]) == set(names.values())
