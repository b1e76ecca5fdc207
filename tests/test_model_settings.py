"""What a model remembers of its training video, and what its file must not show."""

import json
import zipfile

import numpy as np
import pytest
from tools import (
    parse_json_lines,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

import kinema

SMALL = ("--set", "encoder.words=4", "--set", "encoder.dimensions=8")
ROI = ("--roi", "16,8,120,100")


def read_manifest(model):
    with zipfile.ZipFile(model) as archive:
        return json.loads(archive.read("manifest.json"))


def predict_scores(model, video, *options):
    return run_kinema_json("predict", model, video, *options)["scores"]


@pytest.fixture(scope="module")
def model(small_manifest, tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "model.kinema"
    run_kinema("train", small_manifest, "-o", path, *ROI, *SMALL)
    return path


def test_model_applies_its_region_unless_overridden(model, demo):
    clip = demo.get_test_clip("wave")
    assert predict_scores(model, clip) == predict_scores(model, clip, *ROI)
    assert predict_scores(model, clip) != predict_scores(model, clip, "--roi", "0,0,140,110")
    scans = [run_kinema("scan", model, clip, "--json", *options) for options in ((), ROI)]
    assert parse_json_lines(scans[0]) == parse_json_lines(scans[1]) != []


def test_region_follows_frame_size(model, demo, tmp_path):
    clip = demo.get_test_clip("wave")
    large = run_ffmpeg("-i", clip, "-vf", "scale=2*iw:2*ih", tmp_path / "large.y4m")
    assert predict_scores(model, large) == predict_scores(model, large, "--roi", "32,16,240,200")
    wide = run_ffmpeg("-i", clip, "-vf", "pad=2*iw", tmp_path / "wide.y4m")
    assert "another shape" in run_expecting_error("scan", model, wide, "--json")


def test_image_rate_applies_to_images_only(small_manifest, demo, tmp_path):
    model, clip = tmp_path / "model", demo.get_test_clip("wave")
    run_kinema("train", small_manifest, "-o", model, "--fps", 15, *SMALL)
    (images := tmp_path / "images").mkdir()
    run_ffmpeg("-i", clip, images / "%03d.png")
    assert predict_scores(model, images) == predict_scores(model, images, "--fps", 15)
    assert predict_scores(model, images) != predict_scores(model, images, "--fps", 25)
    assert predict_scores(model, clip) == predict_scores(model, clip, "--fps", 25)


def test_native_format_is_that_of_training(small_manifest, demo, tmp_path):
    model, clip = tmp_path / "model", demo.get_test_clip("wave")
    native = ("--set", "video.area=0", "--set", "video.rate=0")
    run_kinema("train", small_manifest, "-o", model, *native, *SMALL)
    other = run_ffmpeg(
        "-i", clip, "-vf", "scale=3*iw:3*ih:flags=neighbor,fps=75", tmp_path / "other.y4m"
    )
    assert predict_scores(model, other) == pytest.approx(predict_scores(model, clip), abs=0.05)


def test_rejects_frame_rate_far_below_recipe(model, demo, tmp_path):
    slow = run_ffmpeg("-i", demo.get_test_clip("wave"), "-vf", "fps=2", tmp_path / "slow.mp4")
    assert "frame rate is 2 frames" in run_kinema("scan", model, slow, status=1).stderr


def test_hashed_groups_still_detect_leakage(model, small_manifest_rows, demo, tmp_path):
    manifest, group = read_manifest(model), small_manifest_rows[0]["group"]
    assert manifest["format_version"] == 3
    assert group not in json.dumps(manifest)
    rows = [
        {"path": demo.get_test_clip(label), "label": label, "group": group}
        for label in ("jump", "wave")
    ]
    arguments = ("evaluate", write_manifest(tmp_path / "a.csv", rows), "--model")
    assert f'group "{group}"' in run_expecting_error(*arguments, model)

    manifest["format_version"] = 1
    for clip in manifest["trained_on"]:
        del clip["group_hash"]
        clip["group"] = group
    with zipfile.ZipFile(model) as source, zipfile.ZipFile(tmp_path / "old", "w") as target:
        for name in source.namelist():
            is_manifest = name == "manifest.json"
            target.writestr(name, json.dumps(manifest) if is_manifest else source.read(name))
    assert f'group "{group}"' in run_expecting_error(*arguments, tmp_path / "old")


def test_python_restores_region_and_rate(small_manifest_rows, demo, tmp_path):
    paths, labels = ([row[key] for row in small_manifest_rows] for key in ("path", "label"))
    original = kinema.ActionClassifier(settings={"encoder.words": 4}, roi=(16, 8, 120, 100), fps=15)
    original.fit(paths, labels).save(tmp_path / "model")
    loaded = kinema.load(tmp_path / "model")
    assert (loaded.roi, loaded.fps) == ((16, 8, 120, 100), 15)
    clip = demo.get_test_clip("wave")
    np.testing.assert_array_equal(loaded.predict_proba([clip]), original.predict_proba([clip]))

    pixels = kinema.stages.frames(clip, area=0).pixels
    bare, with_rate = kinema.predict(tmp_path / "model", [pixels, (pixels, 15)])
    assert bare.scores == with_rate.scores
