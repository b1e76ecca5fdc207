"""The `kinema` entry point of a pip installation, which execs the native program.

It is outside the package, whose import would add about 1 s to each run.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores SIGPIPE, and a program that replaces it would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    directory = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import.
    os.execv(f"{directory}/kinema/bin/kinema", sys.argv)
