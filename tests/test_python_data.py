"""Data sets and tables of clips in Python."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from python_tools import TINY_RECIPE, run_python
from tools import run_expecting_error, run_ffmpeg, run_kinema, run_kinema_json, write_manifest

import kinema


@pytest.fixture(scope="module")
def model(demo):
    return kinema.load(demo.model)


def test_time_columns_are_case_insensitive(model, annotated_video):
    starts, ends, labels = zip(*annotated_video.truth, strict=True)
    table = pd.DataFrame({"Path": annotated_video.video, "Start": starts, "END ": ends})
    assert tuple(model.predict(table)) == labels


@pytest.mark.parametrize("names", [("start", "stop"), ("start_time", "end_time"), ("onset", "end")])
def test_rejects_misnamed_time_columns(model, annotated_video, names):
    with pytest.raises(ValueError, match="'start' and 'end'"):
        model.predict(pd.DataFrame({"path": [annotated_video.video], names[0]: 1, names[1]: 3}))


def test_clip_fps_overrides_estimator_fps(model, demo, tmp_path):
    run_ffmpeg("-i", demo.get_test_clip("wave"), "-r", 10, tmp_path / "%d.png")
    overridden_scores = model.predict_proba([kinema.Clip(tmp_path, fps=10)])
    assert np.array_equal(
        overridden_scores, kinema.load(demo.model).set_params(fps=10).predict_proba([tmp_path])
    )
    assert not np.array_equal(overridden_scores, model.predict_proba([tmp_path]))
    with pytest.raises(ValueError, match="different fps"):
        model.predict([tmp_path, kinema.Clip(tmp_path, fps=10)])


def test_predict_does_not_import_scikit_learn(model, demo):
    clip = demo.get_test_clip("wave")
    assert kinema.predict(demo.model, [clip]) == model.predictions([clip])
    code = "import sys, kinema; kinema.predict(sys.argv[1], sys.argv[2:]); print(*sys.modules)"
    assert "sklearn" not in run_python("-c", code, demo.model, clip).split()


def test_dataset_can_be_pickled_and_encoded(small_manifest):
    data = kinema.load_dataset(small_manifest, group_by=r"figure0(\d)")
    reloaded = pickle.loads(pickle.dumps(data))
    assert reloaded.to_frame().equals(data.to_frame())
    assert len(kinema.VideoEncoder(TINY_RECIPE).fit_transform(reloaded)) == len(data)


def test_evaluation_writes_report(small_manifest, tmp_path):
    result = kinema.evaluate(small_manifest, TINY_RECIPE, report=tmp_path / "report.html")
    assert f"{result.mean_class_accuracy:.1%}" in (tmp_path / "report.html").read_text()
    with pytest.raises(ValueError, match=r"\.html"):
        kinema.evaluate(small_manifest, TINY_RECIPE, report=small_manifest)


def test_several_inputs_with_ignored_and_merged_labels(small_manifest_rows, tmp_path):
    rows = [
        *small_manifest_rows[1:],
        small_manifest_rows[0] | {"label": "unclear"},
    ]
    first = write_manifest(tmp_path / "a.csv", rows[:4])
    second = write_manifest(tmp_path / "b.csv", rows[4:])
    options = {"ignore": "unclear", "merge": {"move": ["jump", "walk"]}}
    expected_labels = [row["label"] if row["label"] == "wave" else "move" for row in rows[:-1]]
    data = kinema.load_dataset([first, second], **options)
    assert sorted(data.labels) == sorted(expected_labels)
    assert kinema.evaluate([first, second], TINY_RECIPE, **options).classes == ["move", "wave"]

    arguments = (first, second, "--ignore", "unclear", "--merge", "move=jump,walk")
    model = run_kinema_json("train", *arguments, "-o", tmp_path / "model")
    assert model["clips_per_class"] == Counter(expected_labels)
    assert run_kinema_json("evaluate", *arguments, "--recipe", "fast")["clips"] == len(data)

    for merge in ("move", "=jump", "move=", "move=jump,,walk"):
        assert "NEW=OLD" in run_kinema("inspect", first, "--merge", merge, status=2).stderr
    assert "both" in run_kinema("inspect", first, "--merge=a=x", "--merge=b=x", status=2).stderr
    assert "--ignore" in run_expecting_error("inspect", first, "--ignore", "absent")
    with pytest.raises(kinema.Error) as raised:
        kinema.load_dataset(first, merge={"move": "absent"})
    assert raised.value.parameter == "merge"
