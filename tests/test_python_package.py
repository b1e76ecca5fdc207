"""The Python package as a whole."""

import os
import runpy
import signal
import subprocess
import sys
import termios

import pytest
from python_tools import run_python, start_python
from tools import PYTHON_PACKAGE_DIRECTORY, ROOT, run_ffmpeg


def test_stub_matches_extension(tmp_path):
    stub = tmp_path / "_core.pyi"
    command = [
        "-m",
        "nanobind.stubgen",
        "-i",
        PYTHON_PACKAGE_DIRECTORY,
        "-m",
        "kinema._core",
        "-o",
        stub,
    ]
    subprocess.run([sys.executable, *command], check=True)
    committed_stub = ROOT / "python/kinema/_core.pyi"
    assert committed_stub.read_text() == stub.read_text(), "build the target kinema_stub"


def test_import_does_not_load_heavy_packages():
    code = "import sys, kinema; print({'sklearn', 'pandas', 'tqdm'} & set(sys.modules))"
    assert run_python("-c", code) == "set()\n"


@pytest.mark.parametrize("order", ["cv2, av, kinema", "kinema, av, cv2"])
def test_coexists_with_opencv_and_pyav(demo, order):
    code = f"""
import sys, numpy, {order}
path = sys.argv[1]
with av.open(path) as video:
    frames = numpy.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])
_, first = cv2.VideoCapture(path).read()
assert cv2.absdiff(cv2.cvtColor(first, cv2.COLOR_BGR2RGB), frames[0]).mean() < 2
assert len(kinema.stages.frames(path).pixels) == len(frames)
print(kinema.stages.flow(frames[:2], method="dis").shape)
"""
    assert run_python("-c", code, demo.get_test_clip("wave")) == "(1, 240, 320, 2)\n"


@pytest.fixture(scope="module")
def long_video(annotated_video, tmp_path_factory):
    """Hours of video, in few bytes."""
    small = tmp_path_factory.mktemp("endless") / "small.mp4"
    run_ffmpeg("-i", annotated_video.video, "-t", 4, "-s", "80x60", "-preset", "veryfast", small)
    return run_ffmpeg("-stream_loop", 3000, "-i", small, "-c", "copy", small.with_name("hours.mp4"))


def test_terminal_shows_progress_and_sigint_cancels(demo, long_video):
    code = """
import sys, kinema
try:
    list(kinema.scan_all(sys.argv[1], sys.argv[2:]))
except KeyboardInterrupt:
    print("interrupted")
"""
    pty_master, pty_slave = os.openpty()
    termios.tcsetwinsize(pty_master, (24, 80))
    with start_python("-c", code, demo.model, long_video, stderr=pty_slave) as process:
        os.close(pty_slave)
        try:
            output = b""
            while b"%|" not in output:  # It could not be drawn if the work held the GIL.
                output += os.read(pty_master, 1000)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == "interrupted\n"
        finally:
            process.kill()
    os.close(pty_master)
    assert b"Scanning" in output
    assert process.returncode == 0


def test_interpreter_exits_during_scan(demo, long_video):
    code = "import sys, kinema; events = kinema.scan(*sys.argv[1:]); print(next(events).status)"
    assert run_python("-c", code, demo.model, long_video) == "final\n"


def test_forked_child_gets_same_result(demo):
    code = """
import multiprocessing, os, sys, kinema
def sum_descriptors():
    return kinema.stages.descriptors(sys.argv[1], "fast")["hof"].values.sum()
expected = sum_descriptors()
threads = os.listdir("/proc/self/task")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(sum_descriptors) == expected == sum_descriptors(), len(threads) <= 2)
"""
    assert run_python("-c", code, demo.get_test_clip("wave")) == "True True\n"


def test_examples_run(demo, small_manifest, annotated_video, tmp_path, monkeypatch, capsys):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name))
        return capsys.readouterr().out.split()

    assert (
        run_example("classify.py", small_manifest, tmp_path / "model", demo.get_test_clip("walk"))[
            -1
        ]
        == "walk"
    )
    assert int(run_example("grid_search.py", small_manifest)[-1][:-1]) > 75
    assert int(run_example("new_descriptor.py", small_manifest)[-1][:-1]) > 75
    durations = run_example("tally_events.py", demo.model, annotated_video.video)
    assert durations[1::2] == [
        "jump",
        "squat",
        "wave",
    ]
    assert len((ROOT / "examples/new_descriptor.py").read_text().splitlines()) < 30
