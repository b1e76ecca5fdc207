"""Error codes and parameters, as the command and Python report them."""

import pickle

import numpy as np
import pytest
from python_tools import run_python
from tools import parse_json_lines, run_expecting_error, run_ffmpeg, run_kinema, write_manifest

import kinema


@pytest.fixture(scope="module")
def truncated_video(annotated_video, tmp_path_factory):
    """Its name resembles an option, and must be reported unchanged."""
    video = tmp_path_factory.mktemp("truncated") / "a --no-cache b.mp4"
    run_ffmpeg("-i", annotated_video.video, "-c", "copy", "-movflags", "faststart", video)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 3])
    return video


def test_bad_clip_list_keeps_each_parameter(small_manifest_rows, truncated_video, tmp_path):
    rows = [*small_manifest_rows, small_manifest_rows[0] | {"path": truncated_video}]
    manifest = write_manifest(tmp_path / "data.csv", rows)
    *_, heading, item = run_expecting_error("train", manifest, "-o", tmp_path / "m").splitlines()
    assert heading.endswith("(see --skip-bad):")
    assert item.endswith("(see --allow-partial)")

    with pytest.raises(kinema.InvalidVideoError) as raised:
        kinema.ActionClassifier().fit(kinema.load_dataset(manifest))
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.parameter) == ("invalid_video", "skip_bad")
    assert [item.parameter for item in error.errors] == ["allow_partial"]
    heading, item = str(error).splitlines()
    assert heading.endswith("(see skip_bad=True):")
    assert item.endswith("(see allow_partial=True)")
    assert truncated_video.name in item


def test_batch_results_keep_code_and_parameter(demo, truncated_video):
    (result,) = parse_json_lines(
        run_kinema("predict", demo.model, truncated_video, "--json", status=1)
    )
    assert "--allow-partial" in result["error"]
    (prediction,) = kinema.predict(demo.model, [truncated_video])
    assert (prediction.error_code, prediction.error_parameter) == ("invalid_video", "allow_partial")
    with pytest.raises(kinema.InvalidVideoError) as raised:
        list(kinema.scan_all(demo.model, [truncated_video]))
    assert raised.value.errors[0].parameter == "allow_partial"


def test_error_names_the_array(demo):
    with pytest.raises(kinema.Error, match=r"X\[1\]: .*0 to 1"):
        kinema.load(demo.model).predict([demo.get_test_clip("wave"), np.full((30, 60, 80), 99.0)])


def test_each_kind_of_error_has_its_class(demo, small_manifest, tmp_path):
    (notes := tmp_path / "notes.csv").write_text("notes")
    calls = {
        kinema.InvalidArgumentError: lambda: list(
            kinema.scan(demo.model, demo.get_test_clip("wave"), smoothing=-1)
        ),
        kinema.InvalidRecipeError: lambda: kinema.recipe_text("default", {"encoder.type": "x"}),
        kinema.InvalidDatasetError: lambda: kinema.load_dataset(notes),
        kinema.InvalidModelError: lambda: kinema.load(notes),
        kinema.DataLeakageError: lambda: kinema.evaluate(small_manifest, model=demo.model),
        kinema.OutputConflictError: lambda: kinema.load(demo.model).save(notes),
        kinema.InputOutputError: lambda: kinema.load(demo.model).save("/dev/full"),
    }
    errors = {}
    for error_class, call in calls.items():
        with pytest.raises(error_class) as raised:
            call()
        assert isinstance(raised.value, ValueError)
        errors[raised.value.code] = pickle.loads(pickle.dumps(raised.value))
    assert errors["invalid_argument"].parameter == "smoothing"
    assert errors["data_leakage"].parameter == "allow_overlap"
    assert errors["invalid_model"].parameter is None
    assert isinstance(errors["io"], OSError)
    assert isinstance(errors["output_conflict"], OSError)


def test_package_does_not_load_the_command():
    assert run_python("-c", "import sys, kinema; print('kinema._command' in sys.modules)") == (
        "False\n"
    )
