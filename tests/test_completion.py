"""Completion, as bash itself calls it."""

import os
import shlex
import subprocess

import pytest
from tools import PROGRAM, run_kinema


def get_completions(line):
    arguments = shlex.join(line.split(" "))
    script = f"""
        source <(kinema completion bash)
        COMP_WORDS=({arguments}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _kinema; echo "${{COMPREPLY[@]}}"
    """
    path = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    return subprocess.check_output(["bash", "-c", script], env=os.environ | path, text=True).split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("kinema pre", ["predict"]),
        ("kinema train clips --sk", ["--skip-bad"]),
        ("kinema evaluate a.csv b.csv --mer", ["--merge"]),
        ("kinema train clips --recipe cel", ["cells-vlat"]),
        ("kinema extract a.mp4 --format ", ["densetrack", "npz", "table"]),
        ("kinema analyze a.csv --no-c", []),
        ("kinema completion z", ["zsh"]),
        ("kinema train --help -o ", []),
        ("kinema nonsense ", []),
    ],
)
def test_completions_match_expected(line, expected):
    assert get_completions(line) == expected


def test_unknown_shell_is_usage_error():
    assert "bash" in run_kinema("completion", "cmd", status=2).stderr
