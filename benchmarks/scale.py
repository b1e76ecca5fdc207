"""Trains on ever more generated clips, to show how time and memory grow.

    python benchmarks/scale.py DIRECTORY [CLASSES CLIPS...]

It draws the clips in DIRECTORY, 92 kB each, unless they are there. By default it trains on 5,000
and on 20,000 clips of 8 classes, with no cache. One training label in 49 is wrong, as some are in
real sets. Linux only.
"""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from command import PROGRAM

FRAMES, HEIGHT, WIDTH = 30, 48, 64
TEST_CLIPS = 400


def generate_clip(number: int, class_count: int, path: Path) -> None:
    """A textured square that oscillates or translates, in a direction set by its class."""
    random = np.random.default_rng(number)
    oscillates, direction = divmod(number % class_count, class_count // 2)
    angle = (direction + random.normal(0, 0.19)) * np.pi / (class_count // 2)
    time = np.linspace(-1, 1, FRAMES)
    offsets = random.uniform(6, 11) * (np.sin(random.uniform(4, 7) * time) if oscillates else time)
    side = int(random.integers(3, 6))
    background = random.integers(60, 110, (HEIGHT // 4, WIDTH // 4), np.uint8)
    square = random.integers(120, 255, (side, side), np.uint8).repeat(4, 0).repeat(4, 1)
    frames = np.tile(background.repeat(4, 0).repeat(4, 1), (FRAMES, 1, 1))
    for frame, offset in zip(frames, offsets, strict=True):
        top = round(HEIGHT / 2 - 2 * side + offset * np.sin(angle))
        left = round(WIDTH / 2 - 2 * side + offset * np.cos(angle))
        frame[top : top + 4 * side, left : left + 4 * side] = square
    header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip A1:1 Cmono\n".encode()
    path.write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))


def write_manifest(
    directory: Path, class_count: int, numbers: range, mislabel_period: int = 0
) -> Path:
    rows = ["path,label"]
    for number in numbers:
        clip = directory / f"{number}-of-{class_count}.y4m"
        if not clip.exists():
            generate_clip(number, class_count, clip)
        is_mislabelled = mislabel_period > 0 and number % mislabel_period == 0
        rows.append(f"{clip.name},class{(number + 3 * is_mislabelled) % class_count}")
    path = directory / f"from{numbers.start}to{numbers.stop}.csv"
    path.write_text("\n".join(rows))
    return path


def read_cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure_training(data: Path, model: Path) -> tuple[float, float, float]:
    """CPU seconds before the classifier and from there on, and the peak of memory in GB."""
    pty_master, pty_slave = pty.openpty()
    command = [str(argument) for argument in (PROGRAM, "train", data, "-o", model, "--no-cache")]
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=pty_slave, env=environment
    )
    os.close(pty_slave)
    encoding_seconds = 0.0
    with suppress(OSError):  # Reading a closed pty raises EIO.
        while output := os.read(pty_master, 1 << 16):
            if not encoding_seconds and b"Fitting the classifier" in output:
                encoding_seconds = read_cpu_seconds(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"kinema train {data} failed")
    return (
        encoding_seconds,
        usage.ru_utime + usage.ru_stime - encoding_seconds,
        usage.ru_maxrss * 1024 / 1e9,
    )


def main(directory: Path, class_count: int, counts: list[int]) -> None:
    directory.mkdir(exist_ok=True)
    test = write_manifest(directory, class_count, range(TEST_CLIPS))
    model = directory / "model.kinema"
    print("clips  ms a clip, before the classifier  classifier s  peak GB  accuracy")
    for count in counts:
        data = write_manifest(
            directory, class_count, range(TEST_CLIPS, TEST_CLIPS + count), mislabel_period=49
        )
        encoding_seconds, classifier_seconds, peak = measure_training(data, model)
        command = [
            str(PROGRAM),
            "evaluate",
            str(test),
            "--model",
            str(model),
            "--no-cache",
            "--json",
        ]
        accuracy = json.loads(subprocess.check_output(command))["mean_class_accuracy"]
        ms_per_clip = 1000 * encoding_seconds / count
        print(
            f"{count:>5}{ms_per_clip:>34.2f}{classifier_seconds:>14.0f}{peak:>9.2f}{accuracy:>10.1%}",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    numbers = [int(argument) for argument in sys.argv[2:]] or [8, 5_000, 20_000]
    main(Path(sys.argv[1]), numbers[0], numbers[1:])
