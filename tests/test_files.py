"""Models, features and the cache."""

import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tools import run_expecting_error, run_kinema, run_kinema_json, write_manifest


def list_files(directory):
    return sorted(path for path in directory.rglob("*") if path.is_file())


@pytest.fixture
def train_model(small_manifest):
    """Trains on `small_manifest`, and gives the model's bytes."""
    return lambda *options: (
        run_kinema("train", small_manifest, "-o", "-", *options, text=False).stdout
    )


def test_model_depends_on_seed_but_not_thread_count(train_model, small_model_bytes):
    assert train_model("--threads", 2, "--no-cache") == small_model_bytes
    assert train_model("--seed", 1) != small_model_bytes


def test_scores_are_independent_of_thread_count(demo):
    arguments = [
        "predict",
        demo.model,
        demo.get_test_clip("run"),
        demo.get_test_clip("box"),
        "--json",
    ]
    assert (
        run_kinema(*arguments, "--threads", 1).stdout
        == run_kinema(*arguments, "--threads", 2).stdout
    )


def test_model_is_identical_with_cold_warm_or_corrupt_cache(
    train_model, small_model_bytes, tmp_path
):
    assert train_model("--cache", tmp_path) == small_model_bytes
    entries = {path: (path.stat().st_ino, path.read_bytes()) for path in list_files(tmp_path)}
    assert len(entries) >= 9
    assert train_model("--cache", tmp_path) == small_model_bytes
    assert all(path.stat().st_ino == inode for path, (inode, _) in entries.items())

    for index, (path, (_, data)) in enumerate(entries.items()):
        half = len(data) // 2
        path.write_bytes([b"", data[:half], data[:half] + b"junk" + data[half + 4 :]][index % 3])
    assert train_model("--cache", tmp_path) == small_model_bytes
    assert all(path.read_bytes() == data for path, (_, data) in entries.items())


def test_model_is_identical_with_small_or_unusable_cache(train_model, small_model_bytes, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert train_model("--cache", tmp_path, "--cache-limit", "200KB") == small_model_bytes
    assert sum(path.stat().st_size for path in list_files(tmp_path)) <= 200_004
    assert train_model("--cache", tmp_path / "thesis.txt") == small_model_bytes
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_concurrent_runs_use_one_cache(train_model, small_model_bytes, tmp_path):
    with ThreadPoolExecutor() as pool:
        assert (
            list(pool.map(train_model, ["--cache"] * 2, [tmp_path] * 2)) == [small_model_bytes] * 2
        )


def test_changed_video_or_recipe_misses_cache(demo, train_model, tmp_path):
    for label in ("wave", "walk"):
        video = shutil.copy(demo.get_test_clip(label), tmp_path / "clip.mp4")
        assert run_kinema_json("predict", demo.model, video, "--cache", tmp_path)["label"] == label
    train_model("--cache", tmp_path)
    other = ("--recipe", "poly-vlat")
    assert train_model(*other, "--cache", tmp_path) == train_model(*other, "--no-cache")


def test_only_training_uses_default_cache(demo, train_model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    run_kinema("predict", demo.model, demo.get_test_clip("wave"))
    train_model("--no-cache")
    assert list(tmp_path.iterdir()) == []
    train_model()
    assert list_files(tmp_path / "kinema")


def test_numpy_loads_model(demo):
    with np.load(demo.model) as model:
        manifest = json.loads(model["manifest.json"])
        arrays = [model[name] for name in model.files if name != "manifest.json"]
    assert manifest["classes"] == run_kinema_json("inspect", demo.model)["classes"]
    assert arrays
    assert all(array.dtype == np.float32 and np.isfinite(array).all() for array in arrays)


def test_numpy_loads_features(demo, tmp_path):
    count = run_kinema_json("extract", demo.get_test_clip("wave"), "-o", tmp_path / "f.npz")[
        "descriptors"
    ]
    with np.load(tmp_path / "f.npz") as features:
        arrays = [features[name] for name in features.files if name.endswith("descriptors")]
    assert sum(len(array) for array in arrays) == count > 0
    assert all(np.isfinite(array).all() and array.any() for array in arrays)
    assert list_files(tmp_path) == [tmp_path / "f.npz"]


def repack_model(model, path, edit_members):
    """Copies `model` to `path` with zipfile, after applying `edit_members` to its members."""
    with zipfile.ZipFile(model) as source:
        members = {name: source.read(name) for name in source.namelist()}
    edit_members(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in members.items():
            target.writestr(name, data)
    return path


def test_repacked_model_gives_same_scores(demo, tmp_path):
    repacked_path = repack_model(demo.model, tmp_path / "again", lambda members: None)
    clip = demo.get_test_clip("wave")
    assert run_kinema_json("predict", repacked_path, clip) == run_kinema_json(
        "predict", demo.model, clip
    )


def test_rejects_newer_model_version(demo, tmp_path):
    def set_future_version(members):
        manifest = json.loads(members["manifest.json"])
        manifest["format_version"] = 1000
        members["manifest.json"] = json.dumps(manifest)

    assert "newer" in run_expecting_error(
        "inspect", repack_model(demo.model, tmp_path / "model", set_future_version)
    )


def test_rejects_corrupt_model_and_reports_path(demo, tmp_path):
    data = demo.model.read_bytes()
    half = len(data) // 2
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(data[:half])
    (tmp_path / "changed").write_bytes(data[:half] + b"junk" + data[half + 4 :])
    shutil.copy(demo.get_test_clip("wave"), tmp_path / "video")
    repack_model(demo.model, tmp_path / "array-lost", dict.popitem)
    improbable = io.BytesIO()
    np.save(improbable, np.full((1, 8), 20, np.float32))
    scores = {"still_scores.npy": improbable.getvalue()}
    repack_model(demo.model, tmp_path / "improbable", lambda members: members.update(scores))
    for index, text in enumerate(["{", "[]", "{}"]):
        repack_model(
            demo.model, tmp_path / str(index), lambda m, t=text: m.update({"manifest.json": t})
        )
    for model in list_files(tmp_path):
        for command in ("predict", "scan"):
            assert str(model) in run_expecting_error(command, model, demo.get_test_clip("wave"))
        assert str(model) in run_expecting_error(
            "evaluate", demo.directory / "test.csv", "--model", model
        )


def test_output_never_overwrites_input(small_manifest_rows, tmp_path):
    clip = shutil.copy(small_manifest_rows[0]["path"], tmp_path / "clip.mp4")
    data = write_manifest(
        tmp_path / "a.csv", [small_manifest_rows[0] | {"path": clip}, *small_manifest_rows[1:]]
    )
    recipe = tmp_path / "mine.toml"
    recipe.write_text(run_kinema("recipes", "default").stdout)
    (tmp_path / "link").symlink_to(clip)
    for output in (clip, data, recipe, tmp_path / "link"):
        assert "overwrite" in run_expecting_error("train", data, "--recipe", recipe, "-o", output)
    assert "overwrite" in run_expecting_error("extract", clip, "-o", clip)


def test_rejects_unwritable_output_before_processing(small_manifest, tmp_path):
    assert "no/model" in run_expecting_error(
        "train", small_manifest, "-o", tmp_path / "no/model", "--cache", tmp_path
    )
    assert list(tmp_path.iterdir()) == []
