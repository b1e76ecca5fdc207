"""A scheduler and two worker processes on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import tools
from distributed import Client, LocalCluster

import kinema


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["local_directory"] = tmp_path_factory.mktemp("dask")
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


def run_cluster_command(scheduler, *arguments, status=0, **options):
    command = [sys.executable, "-m", "kinema.cluster", scheduler, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(Path(kinema.__file__).parent.parent)}
    environment["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = options.pop("timeout", "30s")
    result = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr
    return result


def count_executed_tasks(dask_worker):
    return dask_worker.state.executed_count


def test_distributed_model_equals_local_and_uses_both_workers(
    client, small_manifest, small_model_bytes, tmp_path
):
    data = kinema.load_dataset(small_manifest)
    kinema.ActionClassifier(client=client, cache=False).fit(data).save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == small_model_bytes
    assert min(client.run(count_executed_tasks).values()) > 0


def test_distributed_scores_and_events_equal_local(client, demo, annotated_video):
    model = kinema.load(demo.model)
    frames = kinema.stages.frames(demo.get_test_clip("wave"))
    clips = [demo.get_test_clip("walk"), frames, kinema.Clip(annotated_video.video, start=1, end=3)]
    scores, events = model.predict_proba(clips), list(model.scan(annotated_video.video))
    model.set_params(client=client)
    assert np.array_equal(model.predict_proba(clips), scores)
    assert list(model.scan(annotated_video.video)) == events
    actual = kinema.scan_all(model, [annotated_video.video] * 2, client=client)
    assert [event.start for event in actual] == [event.start for event in events] * 2


def test_error_parameter_survives_workers(client, demo, annotated_video, tmp_path):
    video = tools.run_ffmpeg(
        "-i", annotated_video.video, "-c", "copy", "-movflags", "faststart", tmp_path / "a.mp4"
    )
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 3])
    (prediction,) = kinema.predict(demo.model, [video], client=client)
    assert (prediction.error_code, prediction.error_parameter) == ("invalid_video", "allow_partial")
    arguments = ["scan", demo.model, video, annotated_video.video, "--no-cache"]
    remote = run_cluster_command(client.scheduler.address, *arguments, status=1)
    assert "--allow-partial" in remote.stderr
    assert remote.stdout == tools.run_kinema(*arguments, status=1).stdout


def test_skipped_video_keeps_relative_path(client, small_manifest_rows, tmp_path):
    (tmp_path / "empty.mp4").touch()
    tools.write_manifest(
        tmp_path / "a.csv", [*small_manifest_rows, small_manifest_rows[0] | {"path": "empty.mp4"}]
    )
    arguments = ("train", "a.csv", "--skip-bad", "-o")
    run_cluster_command(client.scheduler.address, *arguments, "remote", cwd=tmp_path)
    tools.run_kinema(*arguments, "local", cwd=tmp_path)
    assert (tmp_path / "remote").read_bytes() == (tmp_path / "local").read_bytes()


def test_cluster_command_output_equals_native(
    client, small_manifest, small_model_bytes, annotated_video, tmp_path
):
    address = client.scheduler.address
    run_cluster_command(
        address, "train", small_manifest.name, "-o", tmp_path / "model", cwd=small_manifest.parent
    )
    assert (tmp_path / "model").read_bytes() == small_model_bytes

    (tmp_path / "notes.mp4").write_text("no video")
    arguments = [
        "predict",
        tmp_path / "model",
        tmp_path / "notes.mp4",
        annotated_video.video,
        "--json",
    ]
    assert (
        run_cluster_command(address, *arguments, status=1).stdout
        == tools.run_kinema(*arguments, status=1).stdout
    )

    (tmp_path / "scheduler.json").write_text(json.dumps({"address": address}))
    arguments = ["scan", tmp_path / "model", annotated_video.video]
    assert (
        run_cluster_command(tmp_path / "scheduler.json", *arguments).stdout
        == tools.run_kinema(*arguments).stdout
    )


def test_cluster_command_reports_unreachable_scheduler(small_manifest, tmp_path):
    arguments = ["train", small_manifest, "-o", tmp_path / "model"]
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        for scheduler in (
            f"tcp://127.0.0.1:{unlistening_socket.getsockname()[1]}",
            str(tmp_path / "none.json"),
        ):
            message = run_cluster_command(scheduler, *arguments, status=1, timeout="0.2s").stderr
            assert scheduler in message
            assert "Traceback" not in message
    assert not (tmp_path / "model").exists()


def test_killed_worker_does_not_change_model(client, demo, tmp_path):
    before = client.run(count_executed_tasks)
    worker_address, process = min(client.run(os.getpid).items())
    killed = threading.Event()

    def kill_worker_after_tasks():
        while (
            client.run(count_executed_tasks, workers=[worker_address])[worker_address]
            < before[worker_address] + 30
        ):
            time.sleep(0.01)
        os.kill(process, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_worker_after_tasks, daemon=True).start()
    data = kinema.load_dataset(demo.directory / "train.csv")
    kinema.ActionClassifier(client=client, cache=False).fit(data).save(tmp_path / "model")
    assert killed.is_set()
    assert (tmp_path / "model").read_bytes() == demo.model.read_bytes()
