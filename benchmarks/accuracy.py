"""Measures a recipe's accuracy on the public clips, as the mean over three seeds.

    python3 benchmarks/accuracy.py DATA RECIPE TRIAL...

DATA holds the directorys ucf101-10, weizmann and kth. A TRIAL is one of those names; `ucf-thirds`,
for three folds that test groups 8-13, 14-19 and 20-25; `small`, for Weizmann's clips pasted into
a 640x480 frame; or a number N, to train on only N clips a class in each of those three folds.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/bin/kinema"
SEEDS = range(3)


def measure_accuracy(data: Path, recipe: str, seed: int) -> float:
    options = ("--recipe", recipe, "--seed", str(seed), "--coded", "none", "--json", "--quiet")
    stdout = subprocess.check_output([str(PROGRAM), "evaluate", str(data), *options])
    return float(json.loads(stdout)["mean_class_accuracy"])


def parse_group(clip: Path) -> int:
    return int(clip.stem.split("_")[2][1:])


def get_fold_index(clip: Path) -> int:
    return (parse_group(clip) - 8) // 6


def write_manifest(path: Path, column: str, values: dict[Path, object]) -> Path:
    with path.open("w", newline="") as file:
        rows = [(clip.resolve(), clip.parent.name, value) for clip, value in values.items()]
        csv.writer(file).writerows([("path", "label", column), *rows])
    return path


def make_few_shot_split(
    clips: list[Path], count: int, fold_index: int, seed: int
) -> dict[Path, object]:
    """A split that tests one third, and trains on clips of `count` other groups for each class."""
    split: dict[Path, object] = {
        clip: "test" for clip in clips if get_fold_index(clip) == fold_index
    }
    rng = random.Random(3 * seed + fold_index)
    others = [clip for clip in clips if clip not in split]
    rng.shuffle(others)
    for directory in {clip.parent for clip in clips}:
        clip_by_group = {parse_group(clip): clip for clip in others if clip.parent == directory}
        split |= dict.fromkeys(list(clip_by_group.values())[:count], "train")
    return split


def make_padded_clips(weizmann: Path, directory: Path) -> Path:
    rng = random.Random(0)
    for clip in sorted(weizmann.glob("*/*")):
        output = directory / clip.parent.name / f"{clip.stem}.mp4"
        output.parent.mkdir(parents=True, exist_ok=True)
        paste = f"pad=640:480:{rng.randrange(460)}:{rng.randrange(336)}:gray"
        filters = ("-vf", f"{paste},noise=c0s=2:c0f=t", "-preset", "ultrafast")
        subprocess.check_call(["ffmpeg", "-v", "error", "-i", str(clip), *filters, str(output)])
    return directory


def run_trial(data: Path, recipe: str, trial: str, scratch_directory: Path) -> list[float]:
    clips = sorted(data.glob("ucf101-10/*/*"))
    list_path = scratch_directory / "clips.csv"
    if trial.isdigit():

        def evaluate_fold(fold_index: int, seed: int) -> float:
            split = make_few_shot_split(clips, int(trial), fold_index, seed)
            return measure_accuracy(write_manifest(list_path, "split", split), recipe, seed)

        return [mean(evaluate_fold(fold_index, seed) for fold_index in range(3)) for seed in SEEDS]
    if trial == "ucf-thirds":
        source = write_manifest(list_path, "group", {clip: get_fold_index(clip) for clip in clips})
    elif trial == "small":
        source = make_padded_clips(data / "weizmann", scratch_directory)
    else:
        source = data / trial
    return [measure_accuracy(source, recipe, seed) for seed in SEEDS]


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    for name in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as temporary:
            accuracies = run_trial(Path(sys.argv[1]), sys.argv[2], name, Path(temporary))
        per_seed = " ".join(f"{metric:.1%}" for metric in accuracies)
        print(f"{sys.argv[2]:<20}{name:<12}{mean(accuracies):.1%}  ({per_seed})", flush=True)
