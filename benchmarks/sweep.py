"""Sets the cost of table 3 of `kinema study descriptors` against a separate run for each cell.

    python3 benchmarks/sweep.py DATA [OPTION...]

Any options, such as `--set training.mirror=auto`, go to both. Every run has one thread and a new,
empty cache. It fails if a cell's metrics differ from those of its own run.
"""

import json
import resource
import subprocess
import sys
import tempfile
from typing import Any

from command import PROGRAM, print_metric


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_with_cold_cache(*arguments: str) -> tuple[dict[str, Any], float]:
    """What the command prints, and its CPU time."""
    with tempfile.TemporaryDirectory() as cache:
        command = (
            str(PROGRAM),
            *arguments,
            "--cache",
            cache,
            "--threads",
            "1",
            "--json",
            "--quiet",
        )
        start = get_child_cpu_seconds()
        stdout = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        return json.loads(stdout), get_child_cpu_seconds() - start


def format_channel_assignment(name: str) -> str:
    primitive, separation, projection, space, time = name.replace(",", " ").split()
    kind = f'primitive="{primitive}", separation="{separation}", projection="{projection}"'
    return f"channel={{only={{{kind}, space={space}, time={time}}}}}"


def run_benchmark(data: str, options: list[str]) -> None:
    study, shared = run_with_cold_cache("study", "descriptors", data, "--table", "3", *options)
    cells = study["tables"]["3"]
    separate = 0.0
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as recipe:
        print(study["toml"], file=recipe, flush=True)
        for cell in cells:
            choice = ("--recipe", recipe.name, "--set", format_channel_assignment(cell["name"]))
            standalone, cpu = run_with_cold_cache("evaluate", data, *options, *choice)
            separate += cpu
            if any(standalone[key] != cell[key] for key in ("mean_class_accuracy", "map")):
                sys.exit(f"{cell['name']} differs from its own run")
    print_metric("the study", f"{shared:.1f} s")
    print_metric(f"{len(cells)} separate runs, with the same metrics", f"{separate:.1f} s")
    print_metric("the study over those", f"{shared / separate:.3f}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    run_benchmark(sys.argv[1], sys.argv[2:])
