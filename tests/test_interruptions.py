"""Each command that writes files, killed at random times and on a full disk."""

import os
import random
import resource
import shutil
import subprocess
import time

import pytest
from tools import PROGRAM, run_expecting_error, run_kinema

KILL_COUNT = 4

# Arguments in braces are inputs; those that start with "out" are the files to be written.
COMMANDS = {
    "train": "train {data} -o out.kinema",
    "extract": "extract {clip} -o out.npz",
    "densetrack": "extract {clip} --format densetrack --last-frame 20 -o out.txt",
    "scan": "scan {model} {video} -o out.eaf --scores out-1.csv --summary out-2.csv",
    "project": "scan {model} {video} -o out.boris --review out.csv",
    "report": "scan {model} {video} -o out.csv --report out.html",
    "video": "render {clip} -o out.mp4 --size 160",
    "gif": "render {clip} -o out.gif --size 160 --model {model}",
}


def write_earlier_output(path, data):
    """Writes b"old" with the provenance attribute of a Kinema output: its kind and XXH3 hash."""
    path.write_bytes(data)
    kind = {".kinema": 1, ".mp4": 2, ".gif": 2}.get(path.suffix, 0)
    os.setxattr(path, "user.kinema.output", f"{kind} 1bcbfc1be90c1b300f3ca07a8cc8bf40".encode())


class OutputCommand:
    """A command, in a directory that holds an old file under each name that it writes."""

    def __init__(self, arguments, directory):
        self.arguments = arguments
        self.directory = directory
        self.old = {argument: b"old" for argument in arguments if argument.startswith("out")}

    def restore_old_files(self):
        for name, data in self.old.items():
            write_earlier_output(self.directory / name, data)

    def read_files(self):
        return {path.name: path.read_bytes() for path in self.directory.iterdir()}

    def run_to_completion(self):
        run_kinema(*self.arguments, cwd=self.directory)
        return self.read_files()

    def kill_after(self, seconds):
        self.restore_old_files()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([PROGRAM, *self.arguments], cwd=self.directory, **quiet) as process:
            time.sleep(seconds)
            process.kill()


@pytest.fixture(params=COMMANDS)
def output_command(request, demo, small_manifest, annotated_video, tmp_path, monkeypatch):
    inputs = {"data": small_manifest, "clip": demo.get_test_clip("wave"), "model": demo.model}
    arguments = [
        w.format(video=annotated_video.video, **inputs) for w in COMMANDS[request.param].split()
    ]
    for name in ("work", "cache", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    return OutputCommand(arguments, tmp_path / "work")


def test_kill_leaves_complete_outputs_and_no_temporary_files(output_command, tmp_path):
    start = time.monotonic()
    new = output_command.run_to_completion()
    seconds = time.monotonic() - start
    shutil.rmtree(tmp_path / "cache")

    rng = random.Random(" ".join(output_command.old))
    for kill_index in range(KILL_COUNT):
        output_command.kill_after(seconds * (kill_index + rng.random()) / KILL_COUNT)
        remaining_files = output_command.read_files()
        assert all(remaining_files[name] in (b"old", new[name]) for name in new)
        # A file has a temporary name only between two system calls, when it is already complete.
        for name in remaining_files.keys() - new.keys():
            assert remaining_files[name] in new.values()
            (output_command.directory / name).unlink()
    assert output_command.run_to_completion() == new
    assert list((tmp_path / "temporary").iterdir()) == []
    assert not any(pending_file.stat().st_size for pending_file in tmp_path.rglob("*.kinema-draft"))


def test_full_disk_preserves_old_files(output_command, tmp_path):
    output_command.restore_old_files()
    message = run_expecting_error(
        *output_command.arguments,
        cwd=output_command.directory,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
    )
    assert "cannot write" in message
    assert output_command.read_files() == output_command.old
    assert list((tmp_path / "temporary").iterdir()) == []
    assert b"old" not in output_command.run_to_completion().values()
