"""No output destroys a user's file, and no failure discards a result."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from tools import (
    PROGRAM,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

SCAN_OPTIONS = ("-o", "--scores", "--summary", "--review", "--report")


@pytest.mark.parametrize("option", SCAN_OPTIONS)
@pytest.mark.parametrize("source", ["video", "model", "notes"])
def test_scan_does_not_replace_a_foreign_file(demo, annotated_video, tmp_path, option, source):
    target = tmp_path / "existing.csv"
    if source == "notes":
        target.write_text("path,label\nday1.mp4,groom\n")
    else:
        shutil.copy2(annotated_video.video if source == "video" else demo.model, target)
    expected = target.read_bytes()
    assert "existing.csv" in run_expecting_error(
        "scan", demo.model, annotated_video.video, option, target
    )
    assert target.read_bytes() == expected


@pytest.mark.parametrize("suffix", [".csv", ".eaf", ".jsonl", ".vtt"])
def test_scan_replaces_its_output_until_it_is_edited(demo, annotated_video, tmp_path, suffix):
    output = tmp_path / f"events{suffix}"
    for _ in range(2):
        run_kinema("scan", demo.model, annotated_video.video, "-o", output)
    edited = output.read_text().replace("squat", "bend")
    output.write_text(edited)
    assert output.name in run_expecting_error(
        "scan", demo.model, annotated_video.video, "-o", output
    )
    assert output.read_text() == edited


def test_render_and_train_do_not_replace_a_video(small_manifest, annotated_video, tmp_path):
    video = shutil.copy(annotated_video.video, tmp_path / "day1.mp4")
    assert "day1.mp4" in run_expecting_error("render", annotated_video.video, "-o", video)
    assert "day1.mp4" in run_expecting_error("train", small_manifest, "-o", video)
    assert video.read_bytes() == annotated_video.video.read_bytes()


def test_train_replaces_a_copied_model(demo, small_manifest, small_model_bytes, tmp_path):
    model = shutil.copyfile(demo.model, tmp_path / "model.kinema")
    run_kinema("train", small_manifest, "-o", model)
    assert model.read_bytes() == small_model_bytes


@pytest.mark.parametrize("closed_by", ["pipe", "descriptor"])
def test_closed_standard_output_discards_no_file(demo, annotated_video, tmp_path, closed_by):
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = run_kinema(
        *("scan", demo.model, annotated_video.video, "--summary", tmp_path / "summary.csv"),
        stdout=write_end,
        preexec_fn=(lambda: os.close(1)) if closed_by == "descriptor" else None,
        status=1 if closed_by == "pipe" else 0,
    )
    os.close(write_end)
    assert ("standard output" in result.stderr) == (closed_by == "pipe")
    assert (tmp_path / "summary.csv").read_text().startswith("label,count,total_time,latency")


def test_one_failed_output_discards_no_other(demo, annotated_video, tmp_path):
    events = tmp_path / "events.csv"
    run_kinema(
        "scan", demo.model, annotated_video.video, "-o", events, "--scores", "/dev/full", status=1
    )
    assert ",squat," in events.read_text()


def test_failed_model_output_does_not_discard_the_report(small_manifest, tmp_path):
    report = tmp_path / "report.html"
    run_expecting_error("train", small_manifest, "-o", "/dev/full", "--report", report)
    assert "wave" in report.read_text()


def start_live_scan(model, video, output):
    """Returns the process once it has printed a final `squat` event. Its input stays open."""
    stream = run_ffmpeg("-i", video, "-c:v", "mpeg4", "-q:v", 4, output.with_name("stream.nut"))
    process = subprocess.Popen(
        [PROGRAM, "scan", model, "-", "-o", output], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process.stdin.write(stream.read_bytes())
    process.stdin.flush()
    assert any(b"squat" in line for line in process.stdout)
    return process


def test_killed_live_scan_leaves_a_journal(demo, annotated_video, tmp_path):
    with start_live_scan(demo.model, annotated_video.video, tmp_path / "events.eaf") as process:
        process.kill()
    (journal,) = tmp_path.glob("events.journal-*.csv")
    assert ",jump," in journal.read_text()


def test_file_created_during_a_scan_is_preserved(demo, annotated_video, tmp_path):
    output = tmp_path / "events.csv"
    with start_live_scan(demo.model, annotated_video.video, output) as process:
        output.write_text("typed meanwhile")
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 1
    assert output.read_text() == "typed meanwhile"
    (sibling,) = tmp_path.glob("events.new-*.csv")
    assert ",jump," in sibling.read_text()


def test_directory_reads_csv_and_skips_unreviewed_scans(demo, annotated_video, tmp_path):
    video = shutil.copy(annotated_video.video, tmp_path / "day1.mp4")
    rows = [
        {"path": video.name, "label": f"true-{label}", "start": start, "end": end}
        for start, end, label in annotated_video.truth
    ]
    write_manifest(tmp_path / "labels.csv", rows)
    for name in ("scan.csv", "scan.eaf"):
        run_kinema("scan", demo.model, video, "-o", tmp_path / name)
    assert sorted(run_kinema_json("inspect", tmp_path)["classes"]) == [row["label"] for row in rows]

    # A copy has no provenance, so it may be either reviewed or not.
    shutil.copyfile(tmp_path / "scan.csv", tmp_path / "copy.csv")
    assert "copy.csv" in run_expecting_error("inspect", tmp_path)


def test_video_replaced_during_training_is_not_cached(demo, small_manifest_rows, tmp_path):
    original = run_ffmpeg(
        "-stream_loop", 60, "-i", demo.get_test_clip("wave"), "-c", "copy", tmp_path / "a.mp4"
    )
    video = shutil.copy(original, tmp_path / "replaced.mp4")
    manifest = write_manifest(
        tmp_path / "data.csv", [*small_manifest_rows, small_manifest_rows[0] | {"path": video}]
    )
    cache = tmp_path / "cache"
    command = [PROGRAM, "train", manifest, "-o", tmp_path / "m.kinema", "--cache", cache]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            shutil.copy(original, tmp_path / "next.mp4").replace(video)
            time.sleep(0.02)
        assert process.returncode == 1
        assert "replaced.mp4: the file changed" in process.stderr.read()
