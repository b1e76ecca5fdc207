"""Helpers that run the program and create its inputs."""

import csv
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("KINEMA_PROGRAM", ROOT / "build/release/bin/kinema")).resolve()
PYTHON_PACKAGE_DIRECTORY = ROOT / "build/release/python"
REAL_DATA_DIRECTORY = Path(os.environ.get("KINEMA_DATA", ROOT.parent / "shared/data"))


def run_kinema(*arguments, status=0, **options):
    """Runs the program, and checks its exit status."""
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("text", True)
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)], stderr=subprocess.PIPE, timeout=600, **options
    )
    assert result.returncode == status, result.stderr
    return result


def run_expecting_error(*arguments, **options):
    """Asserts exit status 1 and empty stdout, and returns stderr."""
    result = run_kinema(*arguments, status=1, **options)
    assert not result.stdout
    return result.stderr


def parse_json_lines(result):
    def reject_constant(constant):
        raise ValueError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=reject_constant) for line in result.stdout.splitlines()]


def run_kinema_json(command, *arguments, **options):
    """Returns the single JSON object that `command` prints."""
    (result,) = parse_json_lines(run_kinema(command, "--json", *arguments, **options))
    return result


def run_ffmpeg(*arguments):
    """Returns the last argument, which is the output."""
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def write_manifest(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return path


@dataclass
class DemoOutput:
    """The directory that `kinema demo -o` fills, and what the command printed."""

    directory: Path
    stdout: str

    @property
    def model(self):
        return self.directory / "demo.kinema"

    def read_rows(self, part):
        with (self.directory / f"{part}.csv").open() as file:
            return [row | {"path": self.directory / row["path"]} for row in csv.DictReader(file)]

    def get_test_clip(self, label):
        paths = [row["path"] for row in self.read_rows("test") if row["label"] == label]
        # The first wave is atypical, in front of a tree of the arm's luma: a scan rejects it.
        return paths[1 if label == "wave" else 0]


@dataclass
class AnnotatedVideo:
    """A video, and the start, end and label of each action in it."""

    video: Path
    duration: float
    truth: list[tuple[float, float, str]]
