#!/usr/bin/env python3
"""Measures accuracy, retraining and rescanning on a manifest of annotated recordings."""

import argparse
import csv
import json
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from assemble import write_manifest
from scan import PROGRAM, format_summary
from sweep import get_child_cpu_seconds

REPEAT_COUNT = 3


def run_timed(program: str, *arguments: object) -> tuple[float, str]:
    """Returns the CPU seconds and the output of a command on one thread."""
    command = [program, *map(str, arguments), "--quiet", "--threads", "1"]
    start_seconds = get_child_cpu_seconds()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
    return get_child_cpu_seconds() - start_seconds, output


def write_relabelled_manifest(manifest: Path, path: Path) -> Path:
    """Copies `manifest`, with the label of its second row in its first row too."""
    with manifest.open(newline="") as file:
        rows = [{**row, "path": str(manifest.parent / row["path"])} for row in csv.DictReader(file)]
    rows[0]["label"] = rows[1]["label"]
    return write_manifest(path, rows)


def measure_program(program: str, manifest: Path, video: Path, scratch: Path) -> dict[str, float]:
    cache = ("--cache", scratch / "cache")
    model = scratch / "model.kinema"
    costs = {}
    costs["cold evaluate, s"], output = run_timed(program, "evaluate", manifest, "--json", *cache)
    print(f"{program}: {format_summary(json.loads(output)['scan'])}", flush=True)

    cache = ("--cache", scratch / "training-cache")
    costs["cold train, s"], _ = run_timed(program, "train", manifest, "-o", model, *cache)
    costs["cache, MB"] = sum(p.stat().st_size for p in cache[1].rglob("*") if p.is_file()) / 1e6
    relabelled = write_relabelled_manifest(manifest, scratch / "relabelled.csv")
    costs["retrain, s"], _ = run_timed(program, "train", relabelled, "-o", model, *cache)

    scans = [
        [run_timed(program, "scan", model, video, "--cache", directory)[0] for _ in range(2)]
        for directory in (scratch / f"scan-cache-{index}" for index in range(REPEAT_COUNT))
    ]
    costs["first scan, s"], costs["second scan, s"] = map(median, zip(*scans, strict=True))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("video", type=Path, help="the video to scan")
    parser.add_argument("--programs", nargs="+", default=[PROGRAM], help="builds to compare")
    arguments = parser.parse_args()
    for program in arguments.programs:
        with TemporaryDirectory() as scratch:
            manifest = arguments.manifest.resolve()
            costs = measure_program(program, manifest, arguments.video, Path(scratch))
        for name, cost in costs.items():
            print(f"  {name}: {cost:.3f}", flush=True)


if __name__ == "__main__":
    main()
