"""Scanning from Python."""

import inspect
import os
import threading

import pytest
from python_tools import decode_frames
from tools import parse_json_lines, run_ffmpeg, run_kinema

import kinema

LABELS = ["jump", "squat", "wave"]


def list_worker_threads():
    return [thread for thread in threading.enumerate() if thread.name == "kinema"]


def test_events_match_command(demo, annotated_video):
    events = kinema.load(demo.model).scan(annotated_video.video)
    assert inspect.isgenerator(events)
    frame = kinema.to_frame(events)
    stdout = parse_json_lines(run_kinema("scan", demo.model, annotated_video.video, "--json"))
    stdout = [event for event in stdout if event["status"] == "final"]
    assert list(frame["label"]) == [event["label"] for event in stdout] == LABELS
    for key in ("start", "end", "score"):
        assert list(frame[key]) == pytest.approx([event[key] for event in stdout], abs=1e-3)
    assert list(kinema.to_frame([])) == list(frame)


def test_array_and_frame_iterator_give_same_events(demo, annotated_video):
    frames = decode_frames(annotated_video.video)
    array_events = list(kinema.scan(demo.model, frames))
    assert [event.label for event in array_events] == LABELS
    assert list(kinema.scan(demo.model, iter(frames))) == array_events

    colour = decode_frames(annotated_video.video, "rgb24")[:100]
    timed = ((frame, 1000 + index / 25) for index, frame in enumerate(colour))
    events = list(kinema.scan(demo.model, timed, provisional=True))
    assert [event.status for event in events if event.label == "jump"] == ["provisional", "final"]
    assert events[-1].start == pytest.approx(1000 + array_events[0].start, abs=0.5)


def test_breaking_loop_cancels_scan(demo, annotated_video, tmp_path):
    hours = run_ffmpeg(
        "-stream_loop", 200, "-i", annotated_video.video, "-c", "copy", tmp_path / "a.mp4"
    )
    for event in kinema.scan(demo.model, hours):
        (worker,) = list_worker_threads()
        assert event.label == "jump"
        break
    worker.join()
    assert worker.core_run.get_progress()[2] < 0.2


def test_stalled_live_scan_can_be_closed(demo, annotated_video, tmp_path):
    stream = run_ffmpeg("-i", annotated_video.video, "-c", "copy", tmp_path / "a.ts").read_bytes()
    os.mkfifo(pipe := tmp_path / "pipe")
    done = threading.Event()

    def write_stream():
        with pipe.open("wb", buffering=0) as camera:
            camera.write(stream)
            done.wait(120)

    threading.Thread(target=write_stream, daemon=True).start()
    events = kinema.scan(demo.model, pipe)
    assert [next(events).label, next(events).label] == LABELS[:2]
    events.close()
    for worker in list_worker_threads():
        worker.join(60)
    assert not list_worker_threads()
    done.set()


def test_batch_completes_before_reporting_bad_files(demo, annotated_video, tmp_path):
    actual = []
    with pytest.raises(kinema.Error, match=r"absent\.mp4"):
        actual.extend(kinema.scan_all(demo.model, [tmp_path / "absent.mp4", annotated_video.video]))
    assert [(item.path, item.label) for item in actual] == [
        (annotated_video.video, y) for y in LABELS
    ]
    with pytest.raises(FileNotFoundError):
        kinema.scan(demo.model, tmp_path / "absent.mp4")
