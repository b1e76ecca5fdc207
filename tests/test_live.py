"""Scanning pipes and streams."""

import contextlib
import json
import re
import signal
import subprocess
import threading

import pytest
from servers import MockRtspCamera
from tools import PROGRAM, parse_json_lines, run_expecting_error, run_ffmpeg, run_kinema


@contextlib.contextmanager
def start_scan(*arguments):
    """A running scan that prints JSON Lines, and is killed if it hangs."""
    command = [PROGRAM, "scan", "--json", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def read_until_event(process, label, status):
    for line in process.stdout:
        event = json.loads(line)
        if (event["label"], event["status"]) == (label, status):
            return event
    pytest.fail(f"no {status} {label}: {process.stderr.read()}")


def interrupt_scan(process):
    """Returns the remaining events, and stderr."""
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
    return [json.loads(line) for line in process.stdout], process.stderr.read().decode()


def encode_camera_stream(video, path, *cut):
    options = ("-c:v", "libx264", "-preset", "veryfast", "-tune", "zerolatency", "-aud", 1)
    return run_ffmpeg("-i", video, *cut, *options, "-crf", 20, "-g", 25, path).read_bytes()


def test_piped_file_gives_same_events(demo, annotated_video, tmp_path):
    expected = parse_json_lines(run_kinema("scan", demo.model, annotated_video.video, "--json"))
    assert expected
    with annotated_video.video.open("rb") as file:
        assert (
            parse_json_lines(run_kinema("scan", demo.model, "-", "--json", stdin=file)) == expected
        )
    stream = run_ffmpeg(
        "-i", annotated_video.video, "-c", "copy", tmp_path / "video.nut"
    ).read_bytes()
    piped = run_kinema("scan", demo.model, "-", "--json", input=stream, text=False)
    assert parse_json_lines(piped) == expected
    assert not piped.stderr


def test_rejects_invalid_standard_input(demo):
    assert "standard input" in run_expecting_error("scan", demo.model, "-", input="")
    assert "standard input" in run_expecting_error(
        "scan", demo.model, "-", input="not a video\n" * 1000
    )


def test_sigint_finalizes_open_event_on_idle_input(demo, annotated_video, tmp_path):
    start, end, label = annotated_video.truth[0]
    output = tmp_path / "events.csv"
    with start_scan(demo.model, "-", "-o", output) as process:
        process.stdin.write(
            encode_camera_stream(annotated_video.video, tmp_path / "take.ts", "-t", end)
        )
        process.stdin.flush()
        read_until_event(process, label, "provisional")
        (last,), _ = interrupt_scan(process)
    assert (last["label"], last["status"]) == (label, "final")
    assert last["start"] == pytest.approx(start, abs=0.8)
    assert output.read_text().splitlines()[1].split(",")[2] == label


def test_scan_reconnects_after_camera_outage(demo, annotated_video, tmp_path):
    (_, end, first), (start, _, second) = annotated_video.truth[:2]
    streams = [
        encode_camera_stream(annotated_video.video, tmp_path / "before.h264", "-t", end),
        encode_camera_stream(
            annotated_video.video, tmp_path / "after.h264", "-ss", start - 1, "-t", 5
        ),
    ]
    output = tmp_path / "events.eaf"
    with MockRtspCamera(streams, "ann:se/cret") as camera:
        auth_error = run_expecting_error(
            "scan", demo.model, f"rtsp://ann:not-cret@{camera.host}/live"
        )
        with start_scan(
            demo.model, f"rtsp://ann:se%2Fcret@{camera.host}/live", "-o", output
        ) as process:
            before = read_until_event(process, first, "provisional")
            after = read_until_event(process, second, "provisional")
            _, warnings = interrupt_scan(process)
    assert before["start"] < end < after["start"]
    assert re.search(f"{camera.host}.*401", auth_error)
    assert "reconnected" in warnings
    assert {first, second} <= set(re.findall("<ANNOTATION_VALUE>(.*)<", output.read_text()))
    assert "cret" not in auth_error + warnings + output.read_text()


def test_commands_redact_passwords(demo):
    address = "rtsp://ann:secret@127.0.0.1/live?key=secret"
    predicted = run_kinema("predict", "--json", demo.model, address, status=1)
    swapped = run_expecting_error("scan", address, demo.model)
    extra = run_kinema("recipes", "default", address, status=2).stderr
    assert "secret" not in predicted.stdout + predicted.stderr + swapped + extra
