"""Finding events in files, and learning from annotated recordings."""

import csv
import io
import itertools

import pytest
from tools import (
    REAL_DATA_DIRECTORY,
    AnnotatedVideo,
    parse_json_lines,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

FAST_ENCODE_OPTIONS = ("-crf", 18, "-preset", "veryfast")
ACTION_SEQUENCE = ("walk", "wave", "box", "squat", "jump", "bend")


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def scan_events(model, video, *options):
    rows = parse_csv(run_kinema("scan", model, video, *options).stdout)
    return sorted((float(row["start"]), float(row["end"]), row["label"]) for row in rows)


def approximate_events(truth, tolerance_seconds=0.5):
    return [
        (
            pytest.approx(start, abs=tolerance_seconds),
            pytest.approx(end, abs=tolerance_seconds),
            label,
        )
        for start, end, label in sorted(truth)
    ]


def concatenate_clips(clips, path):
    """Two seconds of each clip."""
    parts = "".join(f"[{index}]trim=end_frame=50[part{index}];" for index in range(len(clips)))
    names = "".join(f"[part{index}]" for index in range(len(clips)))
    inputs = (argument for clip in clips for argument in ("-i", clip))
    return run_ffmpeg(
        *inputs, "-filter_complex", f"{parts}{names}concat={len(clips)}", *FAST_ENCODE_OPTIONS, path
    )


@pytest.fixture(scope="module")
def recordings(demo, tmp_path_factory):
    """One video per actor (five), each with the six actions in a different order."""
    directory, rows = tmp_path_factory.mktemp("routines"), demo.read_rows("train")
    annotated_videos = []
    for shift, actor in enumerate(sorted({row["group"] for row in rows})[:5]):
        labels = ACTION_SEQUENCE[shift:] + ACTION_SEQUENCE[:shift]
        clips = {row["label"]: row["path"] for row in rows if row["group"] == actor}
        video = concatenate_clips([clips[label] for label in labels], directory / f"{actor}.mp4")
        truth = [(2 * index, 2 * index + 2, label) for index, label in enumerate(labels)]
        annotated_videos.append(AnnotatedVideo(video, 12, truth))
    return annotated_videos


def write_annotations(path, recordings, *labels):
    rows = [
        {"path": recording.video, "label": label, "start": start, "end": end}
        for recording in recordings
        for start, end, label in recording.truth
        if label in labels
    ]
    return write_manifest(path, rows)


def test_clip_trained_model_detects_actions_only(demo, annotated_video):
    assert scan_events(demo.model, annotated_video.video) == approximate_events(
        annotated_video.truth
    )


def test_static_video_gives_no_event(demo, static_clips, tmp_path):
    stdout = run_kinema(
        "scan", demo.model, concatenate_clips(static_clips, tmp_path / "still.mp4")
    ).stdout
    assert stdout.startswith("start,end,label,score")
    assert parse_csv(stdout) == []


def test_static_interval_gets_class_trained_on_static_clips(
    small_manifest_rows, static_clips, annotated_video, tmp_path
):
    static_rows = [{"path": clip, "label": "rest", "group": clip.stem} for clip in static_clips]
    model = tmp_path / "model.kinema"
    run_kinema(
        "train",
        write_manifest(tmp_path / "clips.csv", small_manifest_rows + static_rows),
        "-o",
        model,
    )
    assert scan_events(model, static_clips[0]) == approximate_events([(0, 2, "rest")], 0.05)
    assert scan_events(model, annotated_video.video)[:2] == approximate_events(
        [(0, 1, "rest"), (1, 3, "jump")]
    )


def test_unknown_motion_can_be_rejected(demo, annotated_video, tmp_path):
    rows = [
        row for row in demo.read_rows("train") if row["label"] in ("jump", "run", "walk", "box")
    ]
    model = tmp_path / "model.kinema"
    run_kinema("train", write_manifest(tmp_path / "clips.csv", rows), "-o", model)
    assert scan_events(model, annotated_video.video)[:1] == approximate_events(
        annotated_video.truth[:1]
    )
    assert scan_events(model, annotated_video.video, "--reject-unknown") == approximate_events(
        annotated_video.truth[:1]
    )


@pytest.mark.parametrize("labels", [("wave",), ("jump", "wave")])
def test_unannotated_motion_is_learned_as_background(recordings, labels, tmp_path):
    model, unseen = tmp_path / "model.kinema", recordings[-1]
    manifest = write_annotations(tmp_path / "coded.csv", recordings[:-1], *labels)
    run_kinema("train", manifest, "--coded", "whole", "-o", model)
    assert scan_events(model, unseen.video) == approximate_events(
        item for item in unseen.truth if item[2] in labels
    )


def test_partially_annotated_recording_generalizes_to_remainder(recordings, tmp_path):
    inputs = (argument for recording in recordings for argument in ("-i", recording.video))
    video = run_ffmpeg(
        *inputs, "-filter_complex", "concat=5", *FAST_ENCODE_OPTIONS, tmp_path / "long.mp4"
    )
    waves = [
        (12 * index + start, 12 * index + end, label)
        for index, recording in enumerate(recordings)
        for start, end, label in recording.truth
        if label == "wave"
    ]
    manifest = write_annotations(
        tmp_path / "coded.csv", [AnnotatedVideo(video, 60, waves[:4])], "wave"
    )
    run_kinema("train", manifest, "--coded", "0-48", "-o", tmp_path / "model.kinema")
    assert scan_events(tmp_path / "model.kinema", video) == approximate_events(waves)


def test_overlapping_labels_give_overlapping_events(recordings, tmp_path):
    def list_annotations(recording):
        """Waving and boxing are both done with the arms."""
        arms = [(a, b, "arms") for a, b, label in recording.truth if label in ("wave", "box")]
        return arms + [item for item in recording.truth if item[2] in ("wave", "squat")]

    rows = [
        {"path": recording.video, "label": label, "start": start, "end": end}
        for recording in recordings[1:]
        for start, end, label in list_annotations(recording)
    ]
    model = tmp_path / "model.kinema"
    run_kinema(
        "train", write_manifest(tmp_path / "coded.csv", rows), "--coded", "whole", "-o", model
    )
    actual = sorted(scan_events(model, recordings[0].video), key=lambda event: event[2])
    assert actual == [
        approximate_events([item], 0.7)[0]
        for item in [(2, 6, "arms"), (6, 8, "squat"), (2, 4, "wave")]
    ]


def test_evaluation_scans_entire_recordings(recordings, tmp_path):
    manifest = write_annotations(tmp_path / "coded.csv", recordings[:4], "jump", "wave")
    metrics = run_kinema_json("evaluate", manifest, "--coded", "whole")["scan"]
    assert (metrics["videos"], metrics["seconds"]) == (4, pytest.approx(48, abs=0.2))
    assert metrics["frame_accuracy"] > 0.85
    assert metrics["per_class"]["wave"]["annotated"] == 4
    assert metrics["events"]["0.3"]["recall"] >= metrics["events"]["0.5"]["recall"] >= 0.75
    assert run_kinema_json("evaluate", manifest, "--coded", "none")["scan"] is None

    model = tmp_path / "model.kinema"
    run_kinema("train", manifest, "--coded", "whole", "-o", model)
    assert "overlap" in run_expecting_error("evaluate", manifest, "--model", model)
    unseen = write_annotations(tmp_path / "unseen.csv", recordings[4:], "jump", "wave")
    text = run_kinema("evaluate", unseen, "--model", model).stdout
    assert text.index("of frames right") < text.index("kappa") < text.index("Accuracy")


def test_roi_restricts_scan(demo, tmp_path):
    sides = [demo.get_test_clip("wave"), demo.get_test_clip("jump")]
    size = run_kinema_json("inspect", sides[0])
    width, height = size["width"], size["height"]
    video = run_ffmpeg(
        *("-i", sides[0], "-i", sides[1], "-filter_complex", "hstack=shortest=1"),
        *(*FAST_ENCODE_OPTIONS, tmp_path / "two.mp4"),
    )
    for left, label in ((0, "wave"), (width, "jump")):
        actual = scan_events(
            demo.model, video, "--roi", f"{left},0,{width},{height}", "--cache", tmp_path
        )
        assert [event[2] for event in actual] == [label]
    assert f"{2 * width}x{height}" in run_expecting_error(
        "scan", demo.model, video, "--roi", f"1,1,99,{height}"
    )
    run_kinema("scan", demo.model, video, "--roi", "1,2,3", status=2)


def test_output_tables_agree_with_events(demo, annotated_video, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("output", "scores", "summary", "review")}
    options = [argument for name, path in files.items() for argument in (f"--{name}", path)]
    stdout = run_kinema(
        "scan", demo.model, annotated_video.video, *options, "--review-count", 2
    ).stdout
    events, scores, summary, review = (parse_csv(path.read_text()) for path in files.values())

    assert float(scores[0]["start"]) == 0
    assert float(scores[-1]["end"]) == pytest.approx(annotated_video.duration, abs=0.05)
    assert all(item["end"] == after["start"] for item, after in itertools.pairwise(scores))
    for event in events:
        start, end, label = float(event["start"]), float(event["end"]), event["label"]
        within = [float(row[label]) for row in scores if start <= float(row["start"]) < end]
        assert float(event["score"]) == pytest.approx(sum(within) / len(within), abs=0.002)
        (total,) = (row for row in summary if row["label"] == label)
        assert (total["count"], float(total["total_time"])) == ("1", pytest.approx(end - start))
        assert label in stdout
    assert len(review) <= 2


def test_review_lists_the_requested_count_of_uncertain_segments(demo, recordings):
    arguments = ("-o", "/dev/null", "--review", "-", "--review-count", 2)
    review = parse_csv(run_kinema("scan", demo.model, recordings[0].video, *arguments).stdout)
    assert 1 <= len(review) <= 2


def test_output_is_independent_of_threads_and_cache(demo, annotated_video, tmp_path):
    runs = [("--threads", 1), ("--cache", tmp_path), ("--cache", tmp_path)]
    scores = ("scan", demo.model, annotated_video.video, "--scores", "/dev/stdout")
    assert len({run_kinema(*scores, *options).stdout for options in runs}) == 1


def test_more_smoothing_gives_fewer_events(demo, recordings):
    counts = [
        len(scan_events(demo.model, recordings[0].video, "--smoothing", n)) for n in (0, 1, 10)
    ]
    assert counts[0] >= counts[1] > counts[2]


@pytest.mark.parametrize(
    "recipe", [item["name"] for item in parse_json_lines(run_kinema("recipes", "--json"))]
)
def test_every_recipe_scans(small_manifest, annotated_video, recipe, tmp_path):
    run_kinema("train", small_manifest, "--recipe", recipe, "-o", tmp_path / "model.kinema")
    events = scan_events(tmp_path / "model.kinema", annotated_video.video)
    assert any(start < 2 < end and label == "jump" for start, end, label in events)
    assert not any(start < 0.1 or end > 11.9 for start, end, _ in events)


def test_bad_arguments_leave_no_file(demo, annotated_video, tmp_path):
    output = tmp_path / "events.csv"
    assert "missing.mp4" in run_expecting_error(
        "scan", demo.model, tmp_path / "missing.mp4", "-o", output
    )
    start = ("scan", demo.model, annotated_video.video, "-o", output)
    assert "two outputs" in run_expecting_error(*start, "--scores", output)
    assert "overwrite" in run_expecting_error(*start, "--summary", annotated_video.video)
    assert list(tmp_path.iterdir()) == []


def test_kth_scan_accuracy_on_held_out_person(tmp_path):
    if not (REAL_DATA_DIRECTORY / "kth").exists():
        pytest.skip(f"no KTH videos in {REAL_DATA_DIRECTORY}")
    rows = [
        {"path": REAL_DATA_DIRECTORY / "kth" / item["path"], "label": item["labels"][0]}
        | {
            "start": item["start"],
            "end": item["end"],
            "split": ["train", "test"]["n09" in item["path"]],
        }
        for item in run_kinema_json("inspect", REAL_DATA_DIRECTORY / "kth")["intervals"]
        if item["labels"] in (["running"], ["walking"])
    ]
    metrics = run_kinema_json("evaluate", write_manifest(tmp_path / "kth.csv", rows))["scan"]
    assert metrics["frame_accuracy"] > 0.9
    assert metrics["events"]["0.5"]["f1"] > 0.85
