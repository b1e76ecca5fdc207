"""What all commands share: usage, exit statuses, and the two output streams."""

import os
import pty
import re
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from tools import PROGRAM, ROOT, parse_json_lines, run_expecting_error, run_kinema

COMMANDS = re.findall(r"^  (?!kinema)(\w+(?: \w+)?)  ", run_kinema("--help").stdout, re.MULTILINE)


def test_help_lists_commands():
    assert {"train", "predict", "scan", "evaluate", "inspect", "extract"} <= set(COMMANDS)
    assert max(map(len, run_kinema("--help").stdout.splitlines())) <= 80


def test_version_is_semantic():
    assert re.fullmatch(r"kinema \d+\.\d+\.\d+\n", run_kinema("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_options_are_documented(command):
    page = run_kinema(*command.split(), "--help").stdout
    assert f"\n  kinema {command}" in page
    assert max(map(len, page.splitlines())) <= 80
    manual = (ROOT / "docs/reference/commands.md").read_text()
    assert [flag for flag in re.findall(r"--[a-z-]+", page) if flag not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "expected_fragment"),
    [
        ("", "command"),
        ("learn", "learn"),
        ("train clips", "--output"),
        ("predict model", "VIDEO"),
        ("predict model a.mp4 --fast b.mp4", "--fast"),
        ("evaluate clips --fast", "--fast"),
        ("evaluate clips --threads -1", "--threads"),
        ("evaluate clips --seed 1.5", "--seed"),
        ("evaluate clips --folds 1", "--folds"),
        ("evaluate clips --fps nan", "--fps"),
        ("evaluate clips --cache-limit 10", "unit"),
        ("evaluate clips --protocol best", "group-folds"),
        ("evaluate clips --model m --recipe default", "--recipe"),
    ],
)
def test_usage_error_exits_2_and_reports_cause(arguments, expected_fragment):
    result = run_kinema(*arguments.split(), status=2)
    assert expected_fragment in result.stderr
    assert not result.stdout


def test_stdout_write_error_exits_1(demo):
    with Path("/dev/full").open("w") as full:
        for arguments in (["recipes"], ["predict", demo.model, *[demo.get_test_clip("wave")] * 3]):
            assert "standard output" in run_kinema(*arguments, stdout=full, status=1).stderr


def capture_terminal_stderr(*arguments):
    """What a run writes to standard error when that is a terminal."""
    pty_master, pty_slave = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    output = b""
    with subprocess.Popen(
        [PROGRAM, *arguments], stdout=subprocess.DEVNULL, stderr=pty_slave, env=environment
    ):
        os.close(pty_slave)
        with suppress(OSError):  # Reading a closed pty raises EIO.
            while chunk := os.read(pty_master, 4096):
                output += chunk
    os.close(pty_master)
    return output.decode()


def test_progress_shows_on_a_terminal_only(demo):
    arguments = ["predict", demo.model, demo.get_test_clip("wave"), demo.get_test_clip("walk")]
    output = capture_terminal_stderr(*arguments)
    assert re.search(r"\[[#.]+\] +\d+%", output)
    assert output.endswith("\r\x1b[K")
    assert capture_terminal_stderr(*arguments, "--quiet") == ""
    assert run_kinema(*arguments).stderr == ""


def test_printed_recipes_round_trip(tmp_path):
    names = [recipe["name"] for recipe in parse_json_lines(run_kinema("recipes", "--json"))]
    assert {"default", "cells-vlat", "poly-vlat"} <= set(names)
    for name in names:
        text = run_kinema("recipes", name).stdout
        (tmp_path / "mine.toml").write_text(text)
        reloaded = run_kinema("recipes", tmp_path / "mine.toml").stdout
        assert tomllib.loads(reloaded) == tomllib.loads(text)


def test_reports_invalid_recipe_key_or_value():
    assert "cells-vlat" in run_expecting_error("recipes", "cell-vlat")
    assert "encoder.colour" in run_expecting_error(
        "recipes", "default", "--set", "encoder.colour=red"
    )
    assert "purple" in run_expecting_error("recipes", "default", "--set", "encoder.type=purple")


def test_demo_classifies_test_clips_and_marks_them_synthetic(demo):
    assert "synthetic" in demo.stdout
    assert "train clips/ -o" in demo.stdout
    assert float(re.search(r"Mean class accuracy +([\d.]+)%", demo.stdout)[1]) >= 85


def test_demo_accepts_user_clips(small_manifest):
    stdout = run_kinema("demo", small_manifest).stdout
    assert re.search(r"Clips tested +9", stdout)
    assert f"train {small_manifest} -o" in stdout
    assert "synthetic" not in stdout
