#!/usr/bin/env python3
"""Measures `kinema scan` on real clips, and on recordings that it assembles from them."""

import argparse
import json
import os
import re
import subprocess
import threading
import time
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from assemble import (
    FRAME_RATE,
    Row,
    Size,
    SourceClip,
    assemble_recording,
    shuffle_clips,
    write_clip_manifest,
    write_manifest,
)

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("KINEMA_PROGRAM", str(ROOT / "build/release/bin/kinema"))
FOLD_COUNT = 3


def run_kinema(*arguments: object) -> str:
    command = [PROGRAM, *map(str, arguments), "--quiet"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def run_evaluation(*arguments: object) -> Any:
    return json.loads(run_kinema("evaluate", "--json", *arguments))


def measure_cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a command."""
    process = subprocess.Popen([PROGRAM, *map(str, arguments), "-q"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"kinema {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def remux_video(video: Path, copy: Path, *options: str) -> Path:
    command = ["ffmpeg", "-v", "error", "-y", *options, "-i", str(video), "-c", "copy", str(copy)]
    subprocess.run(command, check=True)
    return copy


def format_summary(scan: Any) -> str:
    events = scan["events"]["0.5"]
    return (
        f"{scan['frame_accuracy']:.2%} of frames right, mean frame F1 {scan['mean_frame_f1']:.3f}, "
        f"event F1 {events['f1']:.3f} and mAP {events['average_precision']:.3f} at overlap 0.5"
    )


class ClipSet:
    """A published set, whose groups are assigned to folds."""

    def __init__(
        self, benchmark: "ScanBenchmark", name: str, group_pattern: str, size: Size
    ) -> None:
        self.benchmark, self.name, self.size = benchmark, name, size
        # UCF101 has a clip twice, in different groups, so one copy is left out.
        paths = {
            sha256(path.read_bytes()).digest(): path
            for path in sorted((benchmark.data / name).glob("*/*"))
        }
        self.source_clips = [
            SourceClip(path, path.parent.name, re.findall(group_pattern, path.name)[0])
            for path in paths.values()
        ]
        self.groups = sorted({clip.group for clip in self.source_clips})
        self.models: dict[Path, str] = {}

    def get_fold(self, fold_index: int) -> list[SourceClip]:
        return [
            clip for clip in self.source_clips if clip.group in self.groups[fold_index::FOLD_COUNT]
        ]

    def train_without_fold(self, fold_index: int, labels: tuple[str, ...] = ()) -> Path:
        """Trained on the trimmed clips of the other folds, less those with these labels."""
        file = self.benchmark.scratch / f"{'-'.join([self.name, str(fold_index), *labels])}.kinema"
        if file not in self.models:
            rest = [
                p
                for p in self.source_clips
                if p not in self.get_fold(fold_index) and p.label not in labels
            ]
            clips = write_clip_manifest(file.with_suffix(".train.csv"), rest)
            self.models[file] = run_kinema("train", clips, "-o", file, *self.benchmark.recipe)
        return file

    def assemble_fold(
        self, fold_index: int, kind: str = "joined", source_clips: list[SourceClip] | None = None
    ) -> tuple[Path, list[Row]]:
        """One video of a fold's clips, and its annotations."""
        video = self.benchmark.scratch / f"{self.name}-{kind}-{fold_index}.mp4"
        order = shuffle_clips(source_clips or self.get_fold(fold_index), Random(fold_index))
        return video, assemble_recording(order, self.size, video, f"fold {fold_index}")

    def evaluate_assembled_fold(self, fold_index: int) -> Any:
        video, _ = self.assemble_fold(fold_index)
        return run_evaluation(
            video.with_suffix(".csv"), "--model", self.train_without_fold(fold_index)
        )["scan"]


class ScanBenchmark:
    def __init__(self, data: Path, scratch_directory: Path, recipe: str) -> None:
        self.data, self.scratch, self.recipe = (
            data.resolve(),
            scratch_directory.resolve(),
            ["--recipe", recipe],
        )
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.persons = ClipSet(self, "weizmann", r"^([a-z]+)_", (180, 144))
        self.exercises = ClipSet(self, "ucf101-10", r"_(g\d+)_", (320, 240))

    def measure_kth(self) -> None:
        print(
            "KTH, whole videos:",
            format_summary(run_evaluation(self.data / "kth", *self.recipe)["scan"]),
        )

    def measure_weizmann(self) -> None:
        for fold in range(FOLD_COUNT):
            print(
                f"Weizmann joined, fold {fold}:",
                format_summary(self.persons.evaluate_assembled_fold(fold)),
            )

    def measure_ucf(self) -> None:
        for fold in range(FOLD_COUNT):
            clips = write_clip_manifest(self.scratch / "trimmed.csv", self.exercises.get_fold(fold))
            trimmed = run_evaluation(clips, "--model", self.exercises.train_without_fold(fold))
            print(
                f"UCF101-10 joined, fold {fold}: "
                f"{format_summary(self.exercises.evaluate_assembled_fold(fold))}; "
                f"trimmed accuracy {trimmed['mean_class_accuracy']:.1%}"
            )

    def measure_rare(self) -> None:
        """Three exercises take 1% of the time each, and all others are unannotated background."""
        rare = sorted({clip.label for clip in self.exercises.source_clips})[1::3]
        rows = []
        for fold in range(FOLD_COUNT):
            clips = self.exercises.get_fold(fold)
            source_clips = [clip for clip in clips if clip.label not in rare]
            for label in rare:
                one_of_each_group = {p.group: p for p in clips if p.label == label}
                source_clips += [
                    replace(p, seconds=3) for p in list(one_of_each_group.values())[:3]
                ]
            _, annotations = self.exercises.assemble_fold(fold, "rare", source_clips)
            rows += [row for row in annotations if row["label"] in rare]
        manifest = write_manifest(self.scratch / "rare.csv", rows)
        scan = run_evaluation(manifest, "--coded", "whole", *self.recipe)["scan"]
        for label, class_metrics in scan["per_class"].items():
            print(
                f"Rare {label}, {class_metrics['annotated']} events in "
                f"{class_metrics['seconds'] / scan['seconds']:.1%} of the frames: frame F1 "
                f"{class_metrics['frame_f1']:.2f}, "
                f"event F1 {class_metrics['events']['0.5']['f1']:.2f}"
            )

    def measure_unknown(self) -> None:
        """Measures the labelled fraction of the duration of known and of unknown actions."""
        unknown_labels = ("bend", "jack", "skip")
        for flags in ([], ["--reject-unknown"]):
            total_seconds, labelled = [0.0, 0.0], [0.0, 0.0]
            for fold in range(FOLD_COUNT):
                video, rows = self.persons.assemble_fold(fold)
                model = self.persons.train_without_fold(fold, unknown_labels)
                lines = run_kinema("scan", model, video, "--json", *flags).splitlines()
                events = [e for e in map(json.loads, lines) if e["status"] == "final"]
                for row in rows:
                    start, end, kind = (
                        float(row["start"]),
                        float(row["end"]),
                        row["label"] in unknown_labels,
                    )
                    total_seconds[kind] += end - start
                    labelled[kind] += sum(
                        max(min(end, e["end"]) - max(start, e["start"]), 0) for e in events
                    )
            print(
                f"Labelled with {flags}: {labelled[0] / total_seconds[0]:.0%} of known actions, "
                f"{labelled[1] / total_seconds[1]:.0%} of unknown ones"
            )

    def make_six_minute_video(self) -> Path:
        return remux_video(
            self.exercises.assemble_fold(0)[0], self.scratch / "six-minutes.mp4", "-t", "360"
        )

    def measure_speed(self) -> None:
        arguments = (
            self.exercises.train_without_fold(0),
            self.make_six_minute_video(),
            "--threads",
            1,
        )
        pairs = [
            (measure_cost("scan", *arguments)[0], measure_cost("predict", *arguments)[0])
            for _ in range(5)
        ]
        print(f"CPU time of scan over predict: {median(a / b for a, b in pairs):.2f}")

    def measure_length(self) -> None:
        video = self.make_six_minute_video()
        hour = remux_video(video, self.scratch / "hour.mp4", "-stream_loop", "9")
        for item in (video, hour):
            seconds, megabytes = measure_cost("scan", self.exercises.train_without_fold(0), item)
            print(f"Scan of {item.name}: {seconds:.1f} CPU seconds, {megabytes:.0f} MB at the peak")

    def measure_live(self) -> None:
        """Streams actions, each preceded by static frames, to standard input in real time."""
        source_clips = [replace(clip, freeze_seconds=2) for clip in self.persons.get_fold(0)]
        video, rows = self.persons.assemble_fold(0, "waiting", source_clips)
        received_events = collect_provisional_events(
            self.persons.train_without_fold(0), video, self.persons.size
        )
        delays = []
        for row in rows:
            start, end = float(row["start"]), float(row["end"])
            times = [
                position
                for position, label in received_events
                if label == row["label"] and start < position < end + 2
            ]
            delays += [time - start for time in times[:1]]
        print(
            f"Live: {len(delays)} of {len(rows)} actions announced with their label, "
            f"{sum(delay <= 1.5 for delay in delays)} within 1.5 s of video; "
            f"median {median(delays):.2f} s, longest {max(delays):.2f} s"
        )


def collect_provisional_events(model: Path, video: Path, size: Size) -> list[tuple[float, str]]:
    """Returns (seconds of video sent so far, label) for each provisional event."""
    decode = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        str(video),
        "-f",
        "rawvideo",
        "-pix_fmt",
        "yuv420p",
        "-",
    ]
    pixels = subprocess.run(decode, stdout=subprocess.PIPE, check=True).stdout
    frame_size, sent_frame_count, received_events = size[0] * size[1] * 3 // 2, 0, []
    command = [PROGRAM, "scan", str(model), "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as scan:
        assert scan.stdin

        def read_events() -> None:
            assert scan.stdout
            for event in map(json.loads, scan.stdout):
                if event["status"] == "provisional":
                    received_events.append((sent_frame_count / FRAME_RATE, event["label"]))

        listener = threading.Thread(target=read_events)
        listener.start()
        scan.stdin.write(
            f"YUV4MPEG2 W{size[0]} H{size[1]} F{FRAME_RATE}:1 Ip A1:1 C420jpeg\n".encode()
        )
        start_time = time.monotonic()
        for sent_frame_count, position in enumerate(range(0, len(pixels), frame_size), 1):
            scan.stdin.write(b"FRAME\n" + pixels[position : position + frame_size])
            scan.stdin.flush()
            time.sleep(max(start_time + sent_frame_count / FRAME_RATE - time.monotonic(), 0))
        scan.stdin.close()
        listener.join()
    return received_events


def main() -> None:
    names = ["kth", "weizmann", "ucf", "rare", "unknown", "speed", "length", "live"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds kth, weizmann and ucf101-10")
    parser.add_argument("scratch", type=Path, help="a directory for the recordings and models")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--recipe", default="default")
    arguments = parser.parse_args()
    benchmark = ScanBenchmark(arguments.data, arguments.scratch, arguments.recipe)
    for name in arguments.only:
        getattr(benchmark, f"measure_{name}")()


if __name__ == "__main__":
    main()
