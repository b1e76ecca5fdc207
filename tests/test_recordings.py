"""Models of annotated recordings: feature tables, the temporal model and their cache."""

import csv
import io
import json
from itertools import pairwise

import numpy as np
import pytest
from tools import (
    REAL_DATA_DIRECTORY,
    parse_json_lines,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

import kinema

# Each action plays for 2 s, or until its posture is reached, and its last frame is then held.
PARTS = [("jump", 50, 0), ("bend", 20, 100), ("wave", 50, 0), ("squat", 20, 100)]
TRUTH = [(0, 2, "jump"), (2, 6.8, "bent"), (6.8, 8.8, "wave"), (8.8, 13.6, "crouched")]


def make_recording(rows, group, path):
    clips = {row["label"]: row["path"] for row in rows if row["group"] == group}
    filters = "".join(
        f"[{index}]trim=end_frame={moving},tpad=stop={held}:stop_mode=clone[part{index}];"
        for index, (_, moving, held) in enumerate(PARTS)
    )
    return run_ffmpeg(
        *(word for label, _, _ in PARTS for word in ("-i", clips[label])),
        *("-filter_complex", f"{filters}[part0][part1][part2][part3]concat=4"),
        *("-crf", 18, "-preset", "veryfast", path),
    )


def write_annotations(path, videos, truth=TRUTH):
    rows = [
        {"path": video, "label": label, "start": start, "end": end}
        for video in videos
        for start, end, label in truth
    ]
    return write_manifest(path, rows)


@pytest.fixture(scope="module")
def videos(demo, tmp_path_factory):
    """Recordings of five actors. The last is never trained on."""
    directory = tmp_path_factory.mktemp("recordings")
    rows = demo.read_rows("train")
    groups = sorted({row["group"] for row in rows})[:5]
    return [make_recording(rows, group, directory / f"{group}.mp4") for group in groups]


@pytest.fixture(scope="module")
def manifest(videos):
    return write_annotations(videos[0].with_name("labels.csv"), videos[:-1])


@pytest.fixture(scope="module")
def model(manifest):
    run_kinema("train", manifest, "-o", manifest.with_suffix(".kinema"))
    return manifest.with_suffix(".kinema")


def scan_events(model, video, *options, **run_options):
    events = parse_json_lines(run_kinema("scan", model, video, "--json", *options, **run_options))
    return [(e["start"], e["end"], e["label"]) for e in events if e["status"] == "final"]


def assert_events_match(events, truth):
    assert [label for _, _, label in events] == [label for _, _, label in truth]
    assert np.array([e[:2] for e in events]) == pytest.approx(
        np.array([t[:2] for t in truth]), abs=0.5
    )


def test_held_postures_are_classes_and_no_gap_is_left(model, videos):
    events = scan_events(model, videos[-1])
    assert_events_match(events, TRUTH)
    assert all(first[1] == second[0] for first, second in pairwise(events))


def test_cached_uncached_and_piped_scans_are_equal(model, videos, tmp_path):
    stream = run_ffmpeg("-i", videos[-1], "-c", "copy", tmp_path / "stream.mkv")
    cached = [run_kinema("scan", model, stream, "--json").stdout for _ in range(2)]
    with stream.open("rb") as file:
        piped = run_kinema("scan", model, "-", "--json", stdin=file).stdout
    uncached = run_kinema("scan", model, stream, "--json", "--no-cache").stdout
    assert cached == [piped, uncached]
    # An event is announced before the look-ahead has passed its start.
    first = json.loads(piped.splitlines()[0])
    assert (first["status"], first["label"]) == ("provisional", "jump")
    assert first["end"] < 2


def test_model_depends_on_neither_threads_nor_cache(manifest, model, tmp_path):
    run_kinema("train", manifest, "-o", tmp_path / "m.kinema", "--no-cache", "--threads", 1)
    assert (tmp_path / "m.kinema").read_bytes() == model.read_bytes()


def list_cache_entries(cache):
    return {path: path.stat().st_ino for path in cache.rglob("*") if path.is_file()}


def test_label_change_reuses_tables_and_damage_is_repaired(manifest, model, videos, tmp_path):
    cache, output = tmp_path / "cache", tmp_path / "m.kinema"
    run_kinema("train", manifest, "-o", output, "--cache", cache)
    entries = list_cache_entries(cache)
    changed = write_annotations(tmp_path / "changed.csv", videos[:-1], [(0, 2, "a"), (2, 7, "b")])
    run_kinema("train", changed, "-o", output, "--cache", cache)
    assert list_cache_entries(cache) == entries
    assert [label for _, _, label in scan_events(output, videos[0])][:2] == ["a", "b"]

    for path in entries:
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2] + b"junk" + content[len(content) // 2 + 4 :])
    run_kinema("train", manifest, "-o", output, "--cache", cache)
    assert output.read_bytes() == model.read_bytes()


def test_overlapping_labels_are_found_together(videos, tmp_path):
    truth = [*TRUTH, (0, 2, "moving"), (6.8, 8.8, "moving")]
    manifest = write_annotations(tmp_path / "labels.csv", videos[:-1], truth)
    run_kinema("train", manifest, "-o", tmp_path / "m.kinema")
    events = scan_events(tmp_path / "m.kinema", videos[-1])
    order = {"key": lambda event: (event[2], event[0])}
    assert_events_match(sorted(events, **order), sorted(truth, **order))


def test_unannotated_time_is_not_background(videos, tmp_path):
    """Each recording has only half of its time annotated."""
    rows = [
        {"path": video, "label": label, "start": start, "end": end}
        for index, video in enumerate(videos[:-1])
        for start, end, label in (TRUTH[:2] if index % 2 else TRUTH[2:])
    ]
    run_kinema("train", write_manifest(tmp_path / "labels.csv", rows), "-o", tmp_path / "m.kinema")
    assert_events_match(scan_events(tmp_path / "m.kinema", videos[0]), TRUTH)


def test_mirror_images_are_distinguished_from_one_recording(demo, tmp_path):
    clips = [row["path"] for row in demo.read_rows("train") if row["label"] == "wave"]
    filters = "trim=end_frame=50,split[left][copy];[copy]hflip[right];[left][right]concat"
    video = run_ffmpeg("-i", clips[0], "-filter_complex", filters, tmp_path / "pair.mp4")
    recording = run_ffmpeg("-stream_loop", 2, "-i", video, tmp_path / "recording.mp4")
    truth = [(2 * index, 2 * index + 2, ("original", "mirrored")[index % 2]) for index in range(6)]
    manifest = write_annotations(tmp_path / "labels.csv", [recording], truth)
    run_kinema("train", manifest, "-o", tmp_path / "m.kinema")
    assert_events_match(scan_events(tmp_path / "m.kinema", video), truth[:2])


def test_black_frames_give_no_event(model, tmp_path):
    black = run_ffmpeg("-f", "lavfi", "-i", "color=black:s=160x120:d=6", tmp_path / "black.mp4")
    assert scan_events(model, black) == []
    assert run_kinema_json("predict", model, black)["label"] is None


def test_static_scene_gives_no_event_of_a_moving_class(videos, static_clips, tmp_path):
    manifest = write_annotations(tmp_path / "labels.csv", videos[:-1], [(0, 2, "jump")])
    run_kinema("train", manifest, "-o", tmp_path / "m.kinema", "--coded", "whole")
    assert_events_match(scan_events(tmp_path / "m.kinema", videos[-1]), [(0, 2, "jump")])
    assert scan_events(tmp_path / "m.kinema", static_clips[0]) == []


def test_model_labels_trimmed_clips(demo, model):
    for label in ("jump", "wave"):
        assert run_kinema_json("predict", model, demo.get_test_clip(label))["label"] == label


def test_evaluation_skips_a_video_that_fails_late(videos, tmp_path):
    whole = run_ffmpeg("-i", videos[-1], "-c", "copy", "-movflags", "faststart", tmp_path / "w.mp4")
    truncated = tmp_path / "truncated.mp4"
    truncated.write_bytes(whole.read_bytes()[: whole.stat().st_size // 3])
    manifest = write_annotations(tmp_path / "labels.csv", [*videos[:-1], truncated])
    assert "truncated.mp4" in run_expecting_error("evaluate", manifest)
    result = run_kinema_json("evaluate", manifest, "--skip-bad")
    assert result["scan"]["videos"] == 4
    assert result["scan"]["frame_accuracy"] > 0.9


def test_command_and_python_give_the_same_table(model, videos, tmp_path):
    output = tmp_path / "table.npz"
    result = run_kinema_json(
        "extract", videos[-1], "--format", "table", "--model", model, "-o", output
    )
    arrays = np.load(output)
    (table,) = kinema.feature_tables([videos[-1]], model, cache=False)
    assert result["rows"] == len(table.start) == 85
    assert arrays["times"] == pytest.approx(np.column_stack([table.start, table.end]))
    for name, values in table.sources.items():
        np.testing.assert_array_equal(arrays[name], values)
    assert list(table.to_frame().columns[:3]) == ["start", "end", "motion_0"]


def test_tables_fitted_without_labels_are_those_of_the_model(model, videos):
    fitted = kinema.feature_tables(videos[:-1])[0]
    (expected,) = kinema.feature_tables(videos[:1], model)
    assert fitted.to_frame().equals(expected.to_frame())


def test_window_model_has_no_table(demo, videos, tmp_path):
    arguments = ("--format", "table", "--model", demo.model, "-o", tmp_path / "table.npz")
    assert "no feature tables" in run_expecting_error("extract", videos[0], *arguments)


def test_render_shows_the_labels(model, videos, tmp_path):
    arguments = ("--model", model, "--size", 160, "-o", tmp_path / "labels.mp4")
    assert "without evidence" in run_kinema("render", videos[-1], *arguments).stderr
    assert (tmp_path / "labels.mp4").stat().st_size > 0


def test_step_scores_are_probabilities(model, videos):
    text = run_kinema("scan", model, videos[-1], "-o", "/dev/null", "--scores", "-").stdout
    scores = np.array(list(csv.reader(io.StringIO(text)))[1:], float)[:, 2:]
    assert scores.sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_default_recipe_keeps_its_accuracy_on_real_clips():
    if not (REAL_DATA_DIRECTORY / "weizmann").exists():
        pytest.skip("needs weizmann in KINEMA_DATA")
    assert (
        run_kinema_json("evaluate", REAL_DATA_DIRECTORY / "weizmann", "--folds", 3)["accuracy"]
        >= 0.95
    )


def test_default_recipe_keeps_its_accuracy_on_real_recordings(tmp_path):
    source = REAL_DATA_DIRECTORY / "jigsaws-suturing"
    if not source.exists():
        pytest.skip("needs jigsaws-suturing in KINEMA_DATA")
    with (source / "labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["path"].endswith("003.mp4")]
    splits = {"E": "test", "F": "test"}
    rows = [
        row | {"path": source / row["path"], "split": splits.get(row["group"], "train")}
        for row in rows
        if row["label"] not in ("G9", "G10")
    ]
    result = run_kinema_json("evaluate", write_manifest(tmp_path / "labels.csv", rows))
    assert result["scan"]["frame_accuracy"] >= 0.7


def test_trimmed_clips_of_two_static_classes_are_distinguished(demo, tmp_path):
    rows = demo.read_rows("train")
    groups = sorted({row["group"] for row in rows})[:4]
    clips = []
    for row in rows:
        if row["group"] in groups and row["label"] == "bend":
            for label, frame in (("upright", 0), ("stooped", 20)):
                path = tmp_path / f"{label}-{row['group']}.mp4"
                first_frame = f"trim=start_frame={frame},trim=end_frame=1,setpts=0"
                hold = f"{first_frame},tpad=stop=49:stop_mode=clone"
                run_ffmpeg("-i", row["path"], "-vf", hold, "-crf", 18, path)
                clips.append({"path": path, "label": label})
    run_kinema("train", write_manifest(tmp_path / "clips.csv", clips), "-o", tmp_path / "m.kinema")
    paths = [clip["path"] for clip in clips]
    results = parse_json_lines(run_kinema("predict", tmp_path / "m.kinema", *paths, "--json"))
    assert [result["label"] for result in results] == [clip["label"] for clip in clips]
