"""Times the command as a whole process: start-up, large frames, threads, memory and training.

    python3 benchmarks/command.py DATA [RECIPE]

DATA is a directory of class directories. The metrics for two threads are ratios of elapsed time,
and so need two idle cores. All others are ratios of CPU time.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/bin/kinema"
FFMPEG = ("ffmpeg", "-v", "error", "-nostdin")


@dataclass
class ResourceUsage:
    cpu: float
    elapsed: float
    megabytes: float


def measure_cost(*command: object, repeats: int = 1) -> ResourceUsage:
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(argument) for argument in command], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command[0]} failed")
        cpu = usage.ru_utime + usage.ru_stime
        costs.append((cpu, time.perf_counter() - start, usage.ru_maxrss / 1024))
    return ResourceUsage(*(median(column) for column in zip(*costs, strict=True)))


def concatenate_clips(clips: list[Path], seconds: int, output: Path, *options: str) -> Path:
    """One H.264 video of the clips in turn."""
    list_path = output.with_suffix(".txt")
    list_path.write_text("".join(f"file '{clip.resolve()}'\n" for clip in clips))
    source = ("-f", "concat", "-safe", "0", "-i", list_path)
    measure_cost(*FFMPEG, *source, "-t", seconds, "-an", *options, output)
    return output


def print_metric(description: str, metric: str) -> None:
    print(f"{description:<52}{metric}", flush=True)


def run_benchmark(data: Path, recipe: str, scratch_directory: Path) -> None:
    clips = sorted(data.glob("*/*"))
    model = scratch_directory / "model"

    def measure_prediction(videos: list[Path], threads: int, repeats: int = 1) -> ResourceUsage:
        arguments = ("predict", model, *videos, "--threads", threads, "--no-cache", "--quiet")
        return measure_cost(PROGRAM, *arguments, repeats=repeats)

    def compare_with_ffmpeg(video: Path, repeats: int) -> str:
        decode = measure_cost(
            *FFMPEG, "-threads", 1, "-i", video, "-f", "null", "-", repeats=repeats
        )
        ratio = measure_prediction([video], 1, repeats).cpu / decode.cpu
        return f"{ratio:.2f} times ffmpeg's decoding"

    training_options = (
        "--recipe",
        recipe,
        "--cache",
        scratch_directory / "cache",
        "--threads",
        2,
        "--quiet",
    )
    train = measure_cost(PROGRAM, "train", data, "-o", model, *training_options)
    one_thread, two_threads = measure_prediction(clips, 1), measure_prediction(clips, 2)
    print_metric(
        "train, cold", f"{train.cpu / two_threads.cpu:.2f} times predict, {train.megabytes:.0f} MB"
    )
    print_metric(
        "predict, all clips, two threads",
        f"{one_thread.elapsed / two_threads.elapsed:.2f} times as fast",
    )

    mixed = clips[::4]
    minute = measure_prediction(
        [concatenate_clips(mixed, 60, scratch_directory / "1.mp4", "-c", "copy")], 2
    )
    long = concatenate_clips(mixed, 600, scratch_directory / "10.mp4", "-c", "copy")
    one_thread, two_threads = measure_prediction([long], 1), measure_prediction([long], 2)
    print_metric(
        "predict, ten minutes, two threads",
        f"{one_thread.elapsed / two_threads.elapsed:.2f} times as fast",
    )
    print_metric(
        "memory, one and ten minutes", f"{minute.megabytes:.0f} and {two_threads.megabytes:.0f} MB"
    )

    print_metric(
        "predict, three seconds",
        compare_with_ffmpeg(concatenate_clips(mixed, 3, scratch_directory / "3.mp4"), 21),
    )
    enlarged = ("-vf", "scale=1920:1080,setsar=1", "-preset", "veryfast")
    large = concatenate_clips(mixed, 20, scratch_directory / "large.mp4", *enlarged)
    print_metric("predict, 1080p H.264", compare_with_ffmpeg(large, 3))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        run_benchmark(Path(sys.argv[1]), (sys.argv[2:] or ["default"])[0], Path(directory))
