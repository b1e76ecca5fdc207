"""Runs a command with its work on video done by a Dask cluster.

Usage: python -m kinema.cluster SCHEDULER COMMAND [OPTIONS]

SCHEDULER is an address, such as tcp://head:8786, or a scheduler file. COMMAND is
train, predict, scan or evaluate, with the options and the output of the kinema
command. The workers need Kinema, and the videos at the same paths.

Examples:
  python -m kinema.cluster tcp://head:8786 train clips/ -o actions.kinema
  python -m kinema.cluster scheduler.json predict actions.kinema new/*.mp4 --json
  python -m kinema.cluster scheduler.json scan actions.kinema recordings/ -o events.csv
"""

import signal
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

from kinema._command import run_command
from kinema._dask import dispatch_jobs
from kinema._errors import Error

_COMMANDS = ("train", "predict", "scan", "evaluate")


def _connect_client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise Error("Dask is missing: pip install 'kinema[cluster]'") from None
    is_file = scheduler.endswith(".json")
    if is_file and not Path(scheduler).is_file():  # Dask would wait for it indefinitely.
        raise Error(f"there is no scheduler file {scheduler}")
    client = Client(scheduler_file=scheduler) if is_file else Client(scheduler)
    if not client.nthreads():
        print("note: waiting for the scheduler's first worker", file=sys.stderr)
    return client


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__, end="")
        return 0
    if len(arguments) < 2 or arguments[1] not in _COMMANDS:
        print(f"error: a scheduler and a command are needed\n\n{__doc__}", end="", file=sys.stderr)
        return 2
    # Default SIGINT handling, as in the native command. The scheduler cancels the tasks of a
    # disconnected client.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with ExitStack() as connections:
        # Connects at the first job, so that invalid options or data are reported immediately.
        get_client = cache(lambda: connections.enter_context(_connect_client(arguments[0])))
        return run_command(
            ["kinema", *arguments[1:]], lambda jobs: dispatch_jobs(get_client(), jobs)
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
