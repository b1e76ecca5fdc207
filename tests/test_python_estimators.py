"""ActionClassifier and VideoEncoder, alone and in scikit-learn."""

import copy
import gc
import pickle
import threading
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from python_tools import TINY_RECIPE, decode_frames
from sklearn import metrics
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from tools import parse_json_lines, run_kinema, run_kinema_json

import kinema
from kinema import ActionClassifier, Clip, VideoEncoder

ACTIONS = ("jump", "walk", "wave")
STATIC_FRAMES = np.full((30, 60, 80), 99, np.uint8)


@pytest.fixture(scope="module")
def data(small_manifest):
    return kinema.load_dataset(small_manifest)


@pytest.fixture(scope="module")
def held_out_clips(demo):
    return [demo.get_test_clip(label) for label in ACTIONS]


@pytest.fixture(scope="module")
def tiny_classifier(data):
    return ActionClassifier(TINY_RECIPE).fit(data.clips, data.labels, data.groups)


def test_model_is_byte_identical_to_command(data, small_model_bytes, tmp_path):
    paths = [clip.video for clip in data.clips]
    ActionClassifier().fit(paths[::-1], data.labels[::-1], data.groups[::-1]).save(tmp_path / "a")
    ActionClassifier().fit(data).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == small_model_bytes == (tmp_path / "b").read_bytes()


def test_scores_match_command(demo, held_out_clips):
    classifier = kinema.load(demo.model)
    stdout = parse_json_lines(run_kinema("predict", demo.model, *held_out_clips, "--json"))
    expected = [[item["scores"][label] for label in classifier.classes_] for item in stdout]
    np.testing.assert_allclose(classifier.predict_proba(held_out_clips), expected, atol=1e-6)
    assert classifier.predict(held_out_clips).tolist() == list(ACTIONS)


def test_evaluation_matches_command(small_manifest, tmp_path):
    (recipe := tmp_path / "tiny.toml").write_text(TINY_RECIPE)
    stdout = run_kinema_json("evaluate", small_manifest, "--recipe", recipe)
    result = kinema.evaluate(small_manifest, recipe)
    assert (result.protocol, result.classes) == (stdout["protocol"], stdout["classes"])
    assert result.confusion.tolist() == stdout["confusion"]
    assert result.map == pytest.approx(stdout["map"])
    assert len(result.to_frame()["score_wave"]) == 9


def test_array_dtypes_and_layouts_agree(demo, held_out_clips):
    classifier = kinema.load(demo.model)
    gray, rgb = decode_frames(held_out_clips[2]), decode_frames(held_out_clips[2], "rgb24")
    equivalent_arrays = [
        gray,
        (gray, 25),
        gray / 255,
        np.float32(gray / 255)[..., None],
        np.asfortranarray(gray),
        gray[::-1, ::-1].copy()[::-1, ::-1],
    ]
    scores = classifier.predict_proba(equivalent_arrays)
    assert (scores == scores[0]).all()
    others = [rgb, np.float16(rgb / 255), kinema.Frames(gray[::2], 12.5), held_out_clips[2]]
    np.testing.assert_allclose(classifier.predict_proba(others), scores[:4], atol=0.1)


def test_arrays_are_neither_copied_nor_retained(data):
    videos = [decode_frames(clip.video)[:, ::2, ::2].copy() for clip in data.clips]
    tracemalloc.start()
    classifier = ActionClassifier(TINY_RECIPE, cache=False).fit(videos, data.labels)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < videos[0].nbytes / 2
    assert classifier.score(videos, data.labels) == 1
    reference = weakref.ref(videos[0])
    del videos
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("classes", "wrap"),
    [
        ((10, 2, -1), list),
        ((10, 2, 255), np.uint8),
        ((10.0, 2.0, 1.0), np.array),
        ((True, False, False), np.array),
        (("10", "2", "é"), list),
        (("z", "b", "a"), pd.Series),
        ((10, 2, 1), lambda y: pd.Series(y, index=range(9, 0, -1), dtype="Int64")),
        ((10, 2, 1), pd.Categorical),
    ],
)
def test_labels_keep_type_and_order(data, classes, wrap, tmp_path):
    y = wrap([classes[ACTIONS.index(label)] for label in data.labels])
    fitted = ActionClassifier(TINY_RECIPE).fit(data.clips, y)
    fitted.save(tmp_path / "model")
    for classifier in (fitted, kinema.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        classifier.set_params(cache=True)
        assert repr(classifier.classes_.tolist()) == repr(sorted(set(classes)))
        actual = classifier.predict(data.clips)
        assert actual.tolist() == list(y)
        assert actual.dtype == np.asarray(y).dtype or actual.dtype.kind == "U"
        assert (classifier.classes_[classifier.predict_proba(data.clips).argmax(1)] == actual).all()

        with pytest.warns(kinema.KinemaWarning, match=r"no motion detected(.|\n)*X\[0\]"):
            actual = classifier.predict([STATIC_FRAMES, *data.clips[1:]])
        assert actual[0] not in classes
        assert metrics.accuracy_score(y, actual) == 8 / 9
        assert metrics.confusion_matrix(y, actual, labels=classifier.classes_).sum() == 8


def test_static_clip_gets_no_label_without_static_class(data, tiny_classifier, static_clips):
    assert tiny_classifier.predictions(static_clips[:1])[0].label is None
    np.testing.assert_allclose(tiny_classifier.predict_proba(static_clips[:1]), [[1 / 3] * 3])
    with pytest.warns(kinema.KinemaWarning, match="which are labelled 0"):
        actual = (
            copy.copy(tiny_classifier)
            .set_params(no_label=0)
            .predict([STATIC_FRAMES, data.clips[0]])
        )
    assert actual.tolist() == [0, "jump"]
    static_classifier = ActionClassifier(TINY_RECIPE).fit(
        data.clips + static_clips[1:], [*data.labels, *["rest"] * 3]
    )
    assert static_classifier.predict(static_clips[:1]).tolist() == ["rest"]


def test_multilabel_targets(data, tmp_path):
    sets = [{"jump": {"legs", "up"}, "walk": {"legs"}, "wave": set()}[y] for y in data.labels]
    rows = np.array([["legs" in item, "up" in item] for item in sets], int)
    for y, classes in (
        (sets, ["legs", "up"]),
        (rows, [0, 1]),
        (pd.DataFrame(rows, columns=["z", "a"]), ["z", "a"]),
    ):
        ActionClassifier(TINY_RECIPE).fit(data.clips, y).save(tmp_path / "model")
        classifier = kinema.load(tmp_path / "model").set_params(cache=True)
        assert classifier.classes_.tolist() == classes
        assert classifier.score([*data.clips, STATIC_FRAMES], [*rows, [0, 0]]) == 1
        assert metrics.average_precision_score(rows, classifier.predict_proba(data.clips)) == 1


def test_external_vector_is_used_as_channel(data):
    # Only the vectors identify the actor.
    clips = [
        Clip(clip.video, vector=np.unique(data.groups) == group)
        for clip, group in zip(data.clips, data.groups, strict=True)
    ]
    classifier = ActionClassifier(TINY_RECIPE).fit(clips[:6], data.groups[:6])
    assert classifier.predict(clips[6:]).tolist() == data.groups[6:].tolist()
    with pytest.raises(ValueError, match=r"Clip\.vector has length"):
        classifier.predict(data.clips)


def test_intervals_are_accepted_as_clips_or_table(demo, annotated_video):
    classifier = kinema.load(demo.model)
    table = pd.DataFrame(annotated_video.truth, columns=["start", "end", "label"])
    table["path"] = annotated_video.video
    assert classifier.score(table, table["label"]) == 1
    actual = classifier.predictions(
        [Clip(annotated_video.video, 9), Clip(annotated_video.video, 9, 99)]
    )
    frame = kinema.to_frame(actual)
    assert frame["label"][0] == "wave"
    assert frame["score_wave"][0] > 0.5
    assert "runs past the end" in frame["error"][1]


def test_grid_search_reuses_cached_descriptors(data, tmp_path):
    classifier = ActionClassifier(TINY_RECIPE, cache=tmp_path).fit(data)
    entries = {path: path.stat().st_ino for path in tmp_path.rglob("*") if path.is_file()}
    grid = {"encoder.words": np.array([2, 3]), "recipe__encoder__type": ["vlad"]}
    search = GridSearchCV(classifier, grid, cv=GroupKFold(3), scoring="roc_auc_ovr")
    search.fit(pd.Series([clip.video for clip in data.clips]), data.labels, groups=data.groups)
    assert search.best_score_ > 0.9
    best = search.best_estimator_
    assert "vlad" in kinema.recipe_text(best.recipe, best.settings)
    assert classifier.settings is None
    assert len(entries) >= 9
    assert entries == {path: path.stat().st_ino for path in tmp_path.rglob("*") if path.is_file()}


def test_encoder_works_in_parallel_pipeline(data):
    pipeline = make_pipeline(VideoEncoder(TINY_RECIPE), LogisticRegression(C=100))
    arguments = {"groups": data.groups, "cv": GroupKFold(3), "scoring": "neg_log_loss"}
    serial_scores = cross_val_score(pipeline, data.clips, data.labels, **arguments)
    parallel_scores = cross_val_score(pipeline, data.clips, data.labels, n_jobs=2, **arguments)
    np.testing.assert_allclose(serial_scores, parallel_scores, rtol=1e-4)
    assert serial_scores.mean() > np.log(1 / 2)

    encoder = VideoEncoder(TINY_RECIPE).fit(data.clips)
    signatures = pickle.loads(pickle.dumps(encoder)).transform(data.clips)
    np.testing.assert_allclose(np.linalg.norm(signatures, axis=1), 1, rtol=1e-4)
    table = encoder.set_output(transform="pandas").transform(data.clips)
    assert (table.to_numpy() == signatures).all()


@pytest.mark.parametrize("kind", [ActionClassifier, VideoEncoder])
def test_client_is_shared_by_clones_and_omitted_from_pickles(kind):
    client = threading.Lock()  # Like a connection, it cannot be copied.
    estimator = kind(seed=3, client=client)
    assert clone(make_pipeline(estimator))[0].client is client
    assert pickle.loads(pickle.dumps(estimator)).get_params() == kind(seed=3).get_params()
    assert estimator.client is client


def test_custom_basis_is_saved_with_model(data, tmp_path):
    settings = {"channel.hof.space": np.array([[1, 2, 1.5], [-1, 0, 1]])}
    fitted = ActionClassifier(TINY_RECIPE, settings=settings).fit(data)
    fitted.save(tmp_path / "model")
    loaded = kinema.load(tmp_path / "model")
    assert "1.5" in loaded.recipe
    assert (loaded.predict_proba(data.clips[:1]) == fitted.predict_proba(data.clips[:1])).all()
    with pytest.raises(ValueError, match=r"training.mirror.*read backwards"):
        fitted.set_params(**{"training.mirror": "on"}).fit(data)


@pytest.mark.parametrize(
    ("videos", "error", "pattern"),
    [
        ("one.mp4", TypeError, "a list of videos"),
        ([], ValueError, "no videos"),
        (["absent.mp4", "gone.mp4"], FileNotFoundError, "gone.mp4.*absent.mp4"),
        ([None], ValueError, "is None"),
        ([np.zeros((60, 80, 3), np.uint8)], ValueError, "shape"),
        ([np.zeros((9, 3, 60, 80), np.uint8)], ValueError, "shape"),
        ([np.zeros((9, 60, 80), int)], TypeError, "uint8"),
        ([STATIC_FRAMES.astype(float)], ValueError, "0 to 1"),
        ([STATIC_FRAMES * np.nan], ValueError, "nan"),
        ([STATIC_FRAMES[:0]], ValueError, "no frames"),
        ([STATIC_FRAMES[:2]], ValueError, "at least"),
        ([(STATIC_FRAMES, 0)], ValueError, "fps"),
        ([Clip(STATIC_FRAMES, 1, 0.5)], ValueError, "end after it starts"),
        ([np.zeros((9, 16, 16400), np.uint8)], ValueError, "16384"),
    ],
)
def test_invalid_videos_raise_standard_exceptions(tiny_classifier, videos, error, pattern):
    with pytest.raises(error, match=pattern):
        tiny_classifier.predict(videos)


@pytest.mark.parametrize(
    ("y", "pattern"),
    [
        (["a"] * 9, "at least two"),
        (["a", "b"], "9 videos, but 2 labels"),
        (["Walk", "walk", "run"] * 3, "'walk' differs only in case from 'Walk'"),
        (["a", "b", ""] * 3, "label 2"),
        (["a", "b", 1] * 3, "label 2"),
        (pd.Series(["a", "b", None] * 3), "label 2"),
        ([1, 2, np.nan] * 3, "label 2"),
        ([0.5, 1, 2] * 3, "label 0"),
    ],
)
def test_rejects_invalid_labels(data, y, pattern):
    with pytest.raises(ValueError, match=pattern):
        ActionClassifier(TINY_RECIPE).fit(data.clips, y)


def test_invalid_usage_raises_standard_exceptions(data, tiny_classifier, tmp_path):
    with pytest.raises(NotFittedError):
        ActionClassifier().predict(data.clips)
    with pytest.raises(ValueError, match=r"unknown key encoder\.wrods"):
        ActionClassifier(settings={"encoder.wrods": 3}).fit(data)
    with pytest.raises(FileNotFoundError):
        kinema.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError):
        tiny_classifier.save(tmp_path / "absent/model")
    with pytest.raises(OSError, match=r"folder|directory"):
        tiny_classifier.save(tmp_path)
    with pytest.raises(OSError, match="input"):
        tiny_classifier.save(data.clips[0].video)


def test_fit_transform_accepts_generators(data):
    encoder = kinema.VideoEncoder(TINY_RECIPE)
    expected = encoder.fit(data.clips).transform(data.clips)
    assert np.array_equal(encoder.fit_transform(clip for clip in data.clips), expected)
    descriptors = np.random.default_rng(0).normal(size=(4, 200, 8))
    encoder = kinema.DescriptorEncoder(words=2, dimensions=4)
    expected = encoder.fit(descriptors).transform(descriptors)
    assert np.array_equal(encoder.fit_transform(iter(descriptors)), expected)
