"""Times the Python package against the command, on the same clips, and compares their results.

    PYTHONPATH=build/release/python python3 benchmarks/python_cost.py DATA [REPEATS]

DATA is a directory of class directories. Each result is the minimum CPU time of REPEATS fresh
processes. Python's leaves out its imports, and the command's its start; both are stated apart.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from command import PROGRAM, concatenate_clips

TIMING_SCRIPT = """
import json, sys, time, warnings
import kinema
kinema.ActionClassifier
warnings.simplefilter("ignore")
model, *inputs = sys.argv[1:]
start = time.process_time()
result = {}
print(json.dumps([time.process_time() - start, result]))
"""
TRAIN = "kinema.ActionClassifier(cache=False).fit(kinema.load_dataset(*inputs)).save(model)"
PREDICT = "[one.scores for one in kinema.load(model).predictions(inputs)]"
SCAN = "[event.label for event in kinema.scan(model, *inputs)]"


def run_timed(*command: object) -> tuple[float, str]:
    """Returns the CPU seconds and the stdout of `command`."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    stdout = subprocess.check_output([str(argument) for argument in command], text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, stdout


def run_benchmark(data: Path, repeats: int, scratch_directory: Path) -> None:
    def measure_min_cpu_time(*command: object) -> float:
        return min(run_timed(*command)[0] for _ in range(repeats))

    start = measure_min_cpu_time(PROGRAM, "--version")
    print(f"the command's start: {start:.2f} s")
    for code in ("pass", "import kinema", "from kinema import ActionClassifier"):
        print(f"python -c '{code}': {measure_min_cpu_time(sys.executable, '-c', code):.2f} s")

    def compare_costs(
        description: str, arguments: list[object], code: str, *inputs: Path
    ) -> tuple[str, object]:
        python_seconds, command_seconds = [], []
        for _ in range(repeats):  # Interleaved, so both run under the same load.
            seconds, stdout = run_timed(PROGRAM, *arguments, "--no-cache", "--json", "--quiet")
            command_seconds.append(seconds - start)
            seconds, result = json.loads(
                run_timed(sys.executable, "-c", TIMING_SCRIPT.format(code), *inputs)[1]
            )
            python_seconds.append(seconds)
        python, command = min(python_seconds), min(command_seconds)
        print(
            f"{description}: {python:.3f} s against {command:.3f} s, {python / command:.3f}",
            flush=True,
        )
        return stdout, result

    def compare_prediction(description: str, *videos: Path) -> None:
        stdout, result = compare_costs(
            description, ["predict", model, *videos], PREDICT, model, *videos
        )
        assert isinstance(result, list)
        for line, scores in zip(stdout.splitlines(), result, strict=True):
            expected = json.loads(line)["scores"]
            assert all(abs(scores[label] - expected[label]) < 1e-6 for label in expected)

    clips = sorted(data.glob("*/*"))
    model, python_model = scratch_directory / "model", scratch_directory / "twin"
    compare_costs(
        f"train, {len(clips)} clips", ["train", data, "-o", model], TRAIN, python_model, data
    )
    assert model.read_bytes() == python_model.read_bytes()
    compare_prediction("predict, one clip", clips[0])
    compare_prediction(f"predict, {len(clips)} clips", *clips)
    long = concatenate_clips(clips * 10, 300, scratch_directory / "long.mp4", "-c", "copy")
    compare_prediction("predict, five minutes", long)
    stdout, labels = compare_costs("scan, five minutes", ["scan", model, long], SCAN, model, long)
    events = map(json.loads, stdout.splitlines())
    assert labels == [event["label"] for event in events if event["status"] == "final"]


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        run_benchmark(Path(sys.argv[1]), int((sys.argv[2:] or ["3"])[0]), Path(directory))
