"""Models that a release stored must give that release's outputs on the demo's clips.

`stored/release-2/` holds small models and their outputs. They are never regenerated; to add one,
name it in MODELS and run this file with the released program in KINEMA_PROGRAM and its Python
package on the path.
"""

import csv
import hashlib
import json
import tempfile
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_features__ as cpu_features
from tools import DemoOutput, parse_json_lines, run_ffmpeg, run_kinema, write_manifest

STORED = Path(__file__).parent / "stored/release-2"
LABELS = ("jump", "squat", "wave")
SMALL = ("encoder.words=4", "encoder.dimensions=8")
# Name: the training manifest, the recipe and its assignments.
MODELS = {
    "clips": ("clips", "default", *SMALL),
    "recordings": ("recordings", "default", *SMALL),
    "overlapping": ("overlapping", "default", *SMALL),
    "compaction": ("clips", "cells-vlat", *SMALL, "encoder.compact=6"),
    "votes": (
        "clips",
        "asymmetric-mcs",
        "encoder.words=8",
        "encoder.dimensions=8",
        "encoder.dictionaries=2",
    ),
    "nearest-neighbour": ("clips", "default", *SMALL, "classifier.type=nearest-neighbour"),
}


def join_clips(clips, output):
    """Two seconds of each clip, with a static second before and after it, uncompressed."""
    padding = "trim=end_frame=50,tpad=start=25:stop=25:start_mode=clone:stop_mode=clone"
    parts = "".join(f"[{index}]{padding}[part{index}];" for index in range(len(clips)))
    inputs = (word for clip in clips for word in ("-i", clip))
    return run_ffmpeg(*inputs, "-filter_complex", f"{parts}[part0][part1][part2]concat=3", output)


def make_probes(demo, directory):
    # The stored outputs are of these clips. Any others would pass as another platform's.
    rows = demo.read_rows("test")
    clips = [next(row["path"] for row in rows if row["label"] == label) for label in LABELS]
    return clips, join_clips(clips, directory / "probe.y4m")


def compute_platform_key(recording):
    """The encoder's version changes the demo's pixels, and the instruction set the rounding."""
    features = [cpu_features.get(name, False) for name in ("AVX2", "AVX512F")]
    return f"{hashlib.sha256(recording.read_bytes()).hexdigest()[:16]} {features}"


def compute_outputs(model, clips, recording, directory):
    scores_file = directory / f"{model.stem}-scores.csv"
    events = parse_json_lines(
        run_kinema("scan", model, recording, "--json", "--scores", scores_file)
    )
    predictions = parse_json_lines(run_kinema("predict", model, *clips, "--json"))
    with scores_file.open() as file:
        step_scores = [float(cell) for row in list(csv.reader(file))[1:] for cell in row]
    return {
        "clip_scores": [score for one in predictions for score in one["scores"].values()],
        "step_scores": step_scores,
        "event_labels": [f"{event['status']} {event['label']}" for event in events],
        "event_values": [event[key] for event in events for key in ("start", "end", "score")],
    }


def make_vector_clips(clips):
    from kinema import Clip

    return [Clip(clip, vector=[index % 3, 1 - index % 2]) for index, clip in enumerate(clips)]


def compute_vector_outputs(model, clips):
    from kinema import load

    return {"clip_scores": load(model).predict_proba(make_vector_clips(clips)).ravel().tolist()}


@pytest.fixture(scope="module")
def probes(demo, tmp_path_factory):
    return make_probes(demo, tmp_path_factory.mktemp("probes"))


@pytest.mark.parametrize("name", [*MODELS, "vectors"])
def test_stored_model_gives_reference_outputs(name, probes, tmp_path):
    clips, recording = probes
    model = STORED / f"{name}.kinema"
    expected = json.loads(model.with_suffix(".json").read_text())
    if name in MODELS:
        actual = compute_outputs(model, clips, recording, tmp_path)
    else:
        actual = compute_vector_outputs(model, clips)
    if expected.pop("platform") == compute_platform_key(recording):
        for key, values in expected.items():
            # Tables round to four decimals.
            assert actual[key] == pytest.approx(values, abs=1.001e-4), key
        return
    for key in expected.keys() & {"clip_scores", "step_scores"}:
        errors = [abs(a - b) for a, b in zip(actual[key], expected[key], strict=True)]
        assert sum(errors) / len(errors) < 0.05, key


def write_training_manifests(demo, directory):
    rows = [row for row in demo.read_rows("train") if row["label"] in LABELS]
    groups = sorted({row["group"] for row in rows})[:4]
    rows = [row for row in rows if row["group"] in groups]
    segments, overlaps = [], []
    for group in groups:
        paths = {row["label"]: row["path"] for row in rows if row["group"] == group}
        video = join_clips([paths[label] for label in LABELS], directory / f"{group}.y4m")
        segments += [
            {"path": video, "label": label, "start": 4 * index + 1, "end": 4 * index + 3}
            for index, label in enumerate(LABELS)
        ]
        overlaps += [{"path": video, "label": "legs", "start": s, "end": s + 2} for s in (1, 5)]
    tables = {"clips": rows, "recordings": segments, "overlapping": segments + overlaps}
    for name, table in tables.items():
        write_manifest(directory / f"{name}.csv", table)
    return rows


def store_missing_models(directory):
    from kinema import ActionClassifier

    demo = DemoOutput(directory / "demo", run_kinema("demo", "-o", directory / "demo").stdout)
    rows = write_training_manifests(demo, directory)
    clips, recording = make_probes(demo, directory)
    for name in [*MODELS, "vectors"]:
        model = STORED / f"{name}.kinema"
        if model.exists():
            continue
        if name in MODELS:
            manifest, recipe, *assignments = MODELS[name]
            options = [word for assignment in assignments for word in ("--set", assignment)]
            run_kinema(
                "train", directory / f"{manifest}.csv", "-o", model, "--recipe", recipe, *options
            )
            outputs = compute_outputs(model, clips, recording, directory)
        else:
            classifier = ActionClassifier(settings={"encoder.words": 4, "encoder.dimensions": 8})
            training_clips = make_vector_clips([row["path"] for row in rows])
            classifier.fit(training_clips, [row["label"] for row in rows]).save(model)
            outputs = compute_vector_outputs(model, clips)
        outputs["platform"] = compute_platform_key(recording)
        model.with_suffix(".json").write_text(json.dumps(outputs, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        store_missing_models(Path(scratch))
