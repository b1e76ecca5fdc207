from collections.abc import Callable, Sequence

from kinema._core import JobSet

def run_command(arguments: Sequence[str], dispatch_jobs: Callable[[JobSet], None], /) -> int: ...
