"""Input variants through the Python API. The command's tests cover each in more detail."""

import os
import shutil

import numpy as np
import pytest
from python_tools import TINY_RECIPE
from tools import write_manifest
from video_variants import LABEL, READABLE, TRUNCATED, UNREADABLE

import kinema
from kinema import ActionClassifier


@pytest.fixture(scope="module")
def clip(demo):
    return demo.get_test_clip(LABEL)


@pytest.fixture(scope="module")
def classifier(demo):
    return kinema.load(demo.model)


def test_video_variants_get_same_label(classifier, video_variants, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(video_variants)
    videos = [*READABLE, shutil.copy(clip, tmp_path / "caf\udce9.mp4")]
    with pytest.warns(kinema.KinemaWarning, match=r"damaged\.avi") as caught_warnings:
        assert classifier.predict(videos).tolist() == [LABEL] * len(videos)
    assert [item.filename for item in caught_warnings] == [__file__]


def test_allow_partial_accepts_truncated_video(demo, video_variants):
    classifier = kinema.load(demo.model).set_params(allow_partial=True)
    with pytest.warns(kinema.KinemaWarning, match=r"cut\."):
        assert set(classifier.predict([video_variants / name for name in TRUNCATED])) == {LABEL}


def test_bad_files_are_reported_together_or_skipped(
    classifier, video_variants, clip, small_manifest, tmp_path
):
    (unnamed := tmp_path / "empty\udce9.mp4").touch()
    bad = [*(video_variants / name for name in UNREADABLE), unnamed]
    *failed, good = classifier.predictions([*bad, tmp_path / "absent.mp4", clip])
    assert good.label == LABEL
    assert all(item.label is None and item.clip in item.error for item in failed)
    for item, expected_fragment in zip(failed, UNREADABLE.values(), strict=False):
        assert expected_fragment.replace("--allow-partial", "allow_partial=True") in item.error

    data = kinema.load_dataset(small_manifest)
    videos, labels = data.clips + bad, [*data.labels, *["walk"] * len(bad)]
    with pytest.raises(ValueError, match=r"(?s)skip_bad=True.*audio.*empty.*playlist.*text"):
        ActionClassifier(TINY_RECIPE).fit(videos, labels)
    with pytest.warns(kinema.KinemaWarning, match="left out"):
        lenient = ActionClassifier(TINY_RECIPE, skip_bad=True).fit(videos, labels)
    assert len(lenient.skipped_) == len(bad)
    with pytest.warns(kinema.KinemaWarning, match="are not labelled"):
        assert lenient.score(videos, labels) == 9 / len(videos)


def test_spreadsheet_manifest_equals_clean_manifest(annotated_video, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(annotated_video.video, tmp_path / "in/a.mp4")
    (tmp_path / "clean.csv").write_text("path,label,start,end\nin/a.mp4,=a,1.5,3\nin/a.mp4,b,5,7\n")
    saved = (
        '\ufeffDay 1\r\nEnd; LABEL;Path;Start\r\n\r\n0:03;"=a";in\\a.mp4;1,5\r\n7;b ;in/a.mp4;5\r\n'
    )
    (tmp_path / "saved.csv").write_bytes(saved.encode())
    clean = kinema.load_dataset(tmp_path / "clean.csv").to_frame()
    assert clean[["start", "end", "label"]].to_numpy().tolist() == [[1.5, 3, "=a"], [5, 7, "b"]]
    assert clean["group"].nunique() == 1
    assert kinema.load_dataset(tmp_path / "saved.csv").to_frame().equals(clean)

    (tmp_path / "bad.csv").write_text("path,label,start,end\nno.mp4,a,1,2\nin/a.mp4,,1,2\n")
    with pytest.raises(ValueError, match=r"(?s)bad.csv:2.*bad.csv:3"):
        kinema.load_dataset(tmp_path / "bad.csv")


def test_ignores_non_video_files_in_class_directories(clip, tmp_path):
    for name in ("a/1.mp4", "a/._1.mp4", "a/.DS_Store", "b/1.mp4", "b/Thumbs.db", "b/1.srt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(clip, tmp_path / name)
    assert kinema.load_dataset(tmp_path).labels.tolist() == ["a", "b"]


def test_multiple_subjects_require_subjects_argument(annotated_video, tmp_path):
    rows = [
        {
            "path": annotated_video.video,
            "label": label,
            "start": start,
            "end": end,
            "subject": label[0],
        }
        for start, end, label in annotated_video.truth
    ]
    manifest = write_manifest(tmp_path / "subjects.csv", rows)
    with pytest.raises(ValueError, match="subject"):
        kinema.load_dataset(manifest)
    assert kinema.load_dataset(manifest, subjects="w").classes == ["wave"]


def test_rejects_evaluation_on_training_clips(small_manifest):
    fitted = ActionClassifier(TINY_RECIPE).fit(kinema.load_dataset(small_manifest))
    with pytest.raises(ValueError, match=r"(?s)allow_overlap=True.*\.mp4"):
        kinema.evaluate(small_manifest, model=fitted)
    assert kinema.evaluate(small_manifest, model=fitted, allow_overlap=True).accuracy == 1


def test_small_imbalanced_dataset_trains_with_warning(small_manifest):
    data = kinema.load_dataset(small_manifest)
    labels = ["rare", *["common"] * 8]
    with pytest.warns(kinema.KinemaWarning) as caught_warnings:
        fitted = ActionClassifier(TINY_RECIPE, settings={"encoder.words": 1000}).fit(
            data.clips, labels
        )
    assert any("instead of 1000" in str(item.message) for item in caught_warnings)
    assert fitted.predict(data.clips).tolist() == labels


def test_corrupt_cache_is_recomputed_and_corrupt_model_rejected(demo, clip, tmp_path):
    classifier = kinema.load(demo.model).set_params(cache=tmp_path)
    scores = classifier.predict_proba([clip])
    entry = max((path for path in tmp_path.rglob("*") if path.is_file()), key=os.path.getsize)
    entry.write_bytes(entry.read_bytes()[:1000])
    np.testing.assert_array_equal(classifier.predict_proba([clip]), scores)

    (tmp_path / "model").write_bytes(demo.model.read_bytes()[:5000])
    with pytest.raises(kinema.Error, match="model"):
        kinema.load(tmp_path / "model")
