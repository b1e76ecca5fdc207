"""For the tests of the Python package."""

import os
import signal
import subprocess
import sys

import numpy as np
from tools import PYTHON_PACKAGE_DIRECTORY

# A recipe that trains quickly.
TINY_RECIPE = """
video = { area = 4800, rate = 12.5 }
flow = { iterations = 4, levels = 3 }
tiles.ticks = 1
sampler.grid = { window = 16, every = 2, most = 40 }
channel.hof = { descriptor = "hof", time = 2, motion_position = true }
encoder = { words = 4, dimensions = 12, sample = 2000 }
"""


def start_python(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(PYTHON_PACKAGE_DIRECTORY), "OPENBLAS_NUM_THREADS": "1"},
        text=True,
        # A shell's background job ignores SIGINT, and children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def run_python(*arguments, **options):
    """The output of another interpreter, which must succeed."""
    with start_python(*arguments, **options) as process:
        try:
            stdout, errors = process.communicate(timeout=300)
        finally:
            process.kill()
    assert process.returncode == 0, errors
    return stdout


def decode_frames(video, pixel_format="gray"):
    """A demo video's frames, by the ffmpeg program."""
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        video,
        "-pix_fmt",
        pixel_format,
        "-f",
        "rawvideo",
        "-",
    ]
    pixels = np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, "u1")
    return (
        pixels.reshape(-1, 240, 320, 3) if pixel_format == "rgb24" else pixels.reshape(-1, 240, 320)
    )
