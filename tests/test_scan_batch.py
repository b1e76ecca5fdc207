"""Several videos in one scan, and gaps in the outputs."""

import csv
import json
import shutil
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest
from tools import PROGRAM, run_expecting_error, run_ffmpeg, run_kinema, write_manifest

import kinema

TABLE_OPTIONS = ("-o", "--scores", "--summary", "--review")


def read_rows(file):
    with file.open(newline="") as stream:
        return list(csv.reader(stream))


def scan_to_tables(directory, *arguments, **options):
    """Returns the rows of each table, by its option. The files are written in `directory`."""
    files = {option: directory / f"table{option}.csv" for option in TABLE_OPTIONS}
    run_kinema("scan", *arguments, *(item for pair in files.items() for item in pair), **options)
    return {option: read_rows(file) for option, file in files.items()}


@pytest.fixture
def video_directory(demo, tmp_path):
    (tmp_path / "videos/day2").mkdir(parents=True)
    shutil.copy(demo.get_test_clip("wave"), tmp_path / "videos/a.mp4")
    shutil.copy(demo.get_test_clip("jump"), tmp_path / "videos/day2/b.mp4")
    (tmp_path / "videos/notes.md").write_text("not a video")
    return tmp_path / "videos"


@pytest.fixture(scope="module")
def paused_video(annotated_video, tmp_path_factory):
    """Has no frames from 4 s to 34 s."""
    return run_ffmpeg(
        *("-i", annotated_video.video, "-vf", r"setpts=PTS+gte(N\,100)*30/TB", "-fps_mode", "vfr"),
        *("-crf", 18, "-preset", "veryfast", tmp_path_factory.mktemp("paused") / "paused.mkv"),
    )


def test_tables_concatenate_single_scans(demo, video_directory, tmp_path):
    subjects = {"videos/day2/b.mp4": "=mouse 2", "videos/a.mp4": "mouse 1"}
    rows = [{"path": path, "subject": subject} for path, subject in subjects.items()]
    manifest = write_manifest(tmp_path / "list.csv", [*rows, rows[0]])
    actual = scan_to_tables(tmp_path, demo.model, manifest)
    single = {path: scan_to_tables(tmp_path, demo.model, tmp_path / path) for path in subjects}
    for option, (header, *table) in actual.items():
        expected = []
        for path, subject in subjects.items():
            single_header, *single_rows = single[path][option]
            suffix = [path] * (option != "-o") + [subject.replace("=", "'=")]
            expected += [row + suffix for row in single_rows]
        assert header == single_header + ["path"] * (option != "-o") + ["subject"]
        assert table == expected
    assert len(actual["-o"]) > 2


def test_directory_is_searched_and_may_hold_the_output(demo, video_directory):
    for index in (1, 2):
        thumbnail = video_directory / f"thumbnail{index}.png"
        run_ffmpeg("-i", video_directory / "a.mp4", "-frames:v", 1, thumbnail)
    output = video_directory / "events.jsonl"
    for _ in range(2):
        run_kinema("scan", demo.model, video_directory, "-o", output)
    events = [json.loads(line) for line in output.read_text().splitlines()]
    assert {(event["path"], event["label"], event["subject"]) for event in events} == {
        ("a.mp4", "wave", ""),
        ("day2/b.mp4", "jump", ""),
    }


@pytest.mark.parametrize("name", ["events.csv", "events.jsonl"])
def test_video_without_events_is_analysed(demo, video_directory, static_clips, name):
    shutil.copy(static_clips[0], video_directory / "static.mp4")
    totals = video_directory / "totals.csv"
    run_kinema(
        "scan", demo.model, video_directory, "-o", video_directory / name, "--summary", totals
    )
    assert "coded" not in totals.read_text()
    data_frame = kinema.scan_tables(demo.model, video_directory).events
    for events in (video_directory / name, data_frame):
        summary = kinema.analyze(events).summary
        assert set(summary["label"]) == {"jump", "wave"}
        rows = summary[summary["path"].str.endswith("static.mp4")]
        assert list(rows["count"]) == [0, 0]
        assert list(rows["observed_time"]) == pytest.approx([2, 2], abs=0.1)


def test_image_directory_is_one_video(demo, tmp_path):
    run_ffmpeg("-i", demo.get_test_clip("wave"), tmp_path / "%d.bmp")
    (tmp_path / "camera.dat").write_text("settings")
    assert run_kinema("scan", demo.model, tmp_path).stdout.startswith(
        "start,end,label,score,path\n"
    )


def test_bad_files_are_reported_and_the_rest_finished(demo, video_directory, tmp_path):
    (video_directory / "0.mp4").write_text("not a video")
    output = tmp_path / "events.csv"
    stderr = run_kinema(
        "scan", demo.model, tmp_path / "absent.mp4", video_directory, "-o", output, status=1
    ).stderr
    assert "absent.mp4" in stderr
    assert "0.mp4" in stderr
    assert {row[2] for row in read_rows(output)[1:]} == {"wave", "jump"}


def test_outputs_for_one_video_are_rejected(demo, video_directory, tmp_path):
    command = ("scan", demo.model, video_directory)
    for name in ("events.eaf", "events.vtt", "events.boris"):
        assert "one video" in run_expecting_error(*command, "-o", tmp_path / name)
    assert "one video" in run_kinema(*command, "--report", tmp_path / "a.html", status=2).stderr
    assert "live" in run_kinema(*command[:2], "-", video_directory, status=2).stderr
    assert "overwrite" in run_expecting_error(*command, "-o", video_directory / "day2/b.mp4")


@pytest.mark.parametrize(
    ("signal_number", "cache_options"), [(signal.SIGKILL, []), (signal.SIGINT, ["--no-cache"])]
)
def test_interrupted_scan_resumes(demo, annotated_video, tmp_path, signal_number, cache_options):
    # Decoding the truncated video logs a warning, which shows whether it was scanned.
    first = run_ffmpeg(
        "-i", annotated_video.video, "-c", "copy", "-movflags", "faststart", tmp_path / "first.mp4"
    )
    first.write_bytes(first.read_bytes()[: first.stat().st_size // 2])
    second = run_ffmpeg(
        "-stream_loop", 10, "-i", annotated_video.video, "-c", "copy", tmp_path / "second.mp4"
    )
    output = tmp_path / "events.csv"
    run_kinema("scan", demo.model, demo.get_test_clip("wave"), "-o", output)
    previous_output = output.read_text()
    command = ["scan", demo.model, first, second, "--allow-partial", "--threads", "1"]
    with subprocess.Popen(
        [PROGRAM, *command, *cache_options, "-o", output, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"first.mp4" in process.stdout.readline()
        process.send_signal(signal_number)
        assert b"first.mp4" in process.stderr.read()
    assert output.read_text() == previous_output

    assert "first.mp4" not in run_kinema(*command, *cache_options, "-o", output).stderr
    assert {path.name for path in tmp_path.iterdir()} == {"first.mp4", "second.mp4", "events.csv"}
    run_kinema(*command, "--no-cache", "-o", tmp_path / "expected.csv")
    assert output.read_text() == (tmp_path / "expected.csv").read_text()


def test_changed_video_or_option_is_scanned_again(demo, video_directory, tmp_path):
    command = ("scan", demo.model, video_directory, "--cache", tmp_path / "cache")
    assert ",wave," in run_kinema(*command).stdout
    shutil.copyfile(demo.get_test_clip("squat"), video_directory / "a.mp4")
    events = run_kinema(*command).stdout
    assert ",squat," in events
    assert ",wave," not in events
    assert run_kinema(*command, "--roi", "0,0,160,120").stdout != events
    assert len(scan_to_tables(tmp_path, *command[1:])["--scores"]) > 2
    # A window model's descriptors are not cached.
    assert sum(path.stat().st_size for path in tmp_path.glob("cache/*/*")) < 20_000


@pytest.mark.parametrize("is_batch", [False, True])
def test_tables_record_a_gap(demo, paused_video, tmp_path, is_batch):
    manifest = write_manifest(tmp_path / "list.csv", [{"path": paused_video}])
    tables = scan_to_tables(tmp_path, demo.model, manifest if is_batch else paused_video)
    assert [row[2] for row in tables["-o"][1:]] == ["jump", "unobserved", "squat", "wave"]
    start, end, _, score = tables["-o"][2][:4]
    assert [float(start), float(end)] == pytest.approx([4, 34], abs=0.15)
    assert score == ""
    (gap_row,) = (row for row in tables["--scores"] if row[2] == "")
    assert gap_row[:2] == [start, end]
    starts = [float(row[0]) for row in tables["--scores"][1:]]
    assert starts == sorted(starts)
    totals = {row[0]: float(row[2]) for row in tables["--summary"][1:]}
    assert totals.pop("unobserved") == pytest.approx(float(end) - float(start))
    assert sum(totals.values()) == pytest.approx(6, abs=2)


def test_data_frames_match_the_command(demo, paused_video, video_directory, tmp_path):
    rows = [{"path": paused_video, "subject": "m1"}, {"path": "videos/a.mp4", "subject": "m2"}]
    manifest = write_manifest(tmp_path / "list.csv", rows)
    scan_to_tables(tmp_path, demo.model, manifest)
    tables = kinema.scan_tables(demo.model, manifest, cache=False)
    for actual, option in ((tables.events, "-o"), (tables.scores, "--scores")):
        expected = pd.read_csv(tmp_path / f"table{option}.csv")
        expected["path"] = [str((tmp_path / path).resolve()) for path in expected["path"]]
        pd.testing.assert_frame_equal(actual, expected, atol=1e-3, check_dtype=False)

    single = kinema.scan_tables(demo.model, paused_video).events
    streamed = kinema.to_frame(kinema.scan(demo.model, paused_video))
    assert single.iloc[:, :4].equals(streamed.iloc[:, :4])
    assert np.isnan(streamed["score"][1])
    frame = pd.DataFrame([{"path": video_directory / "a.mp4", "subject": "m3"}])
    assert set(kinema.scan_tables(demo.model, frame).events["subject"]) == {"m3"}
    assert {event.label for event in kinema.scan_all(demo.model, video_directory)} == {
        "wave",
        "jump",
    }


def test_scan_tables_skips_bad_videos_only_on_request(demo, video_directory):
    (bad_video := video_directory / "0.mp4").write_text("not a video")
    with pytest.raises(kinema.InvalidVideoError, match=r"0\.mp4") as raised:
        kinema.scan_tables(demo.model, video_directory)
    assert raised.value.parameter == "skip_bad"
    with pytest.warns(kinema.KinemaWarning, match=r"0\.mp4"):
        tables = kinema.scan_tables(demo.model, video_directory, skip_bad=True)
    assert list(tables.skipped) == [str(bad_video)]
    assert set(tables.events["label"]) == {"wave", "jump"}
