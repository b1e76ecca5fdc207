"""Long-running calls into the library.

Each runs on its own thread, without the GIL. The calling thread waits in Python, where it can
handle SIGINT, draw progress and emit warnings.
"""

import atexit
import operator
import queue
import sys
import threading
import warnings
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from kinema import _core
from kinema._dask import dispatch_jobs
from kinema._errors import InvalidArgumentError
from kinema._progress import ProgressBar
from kinema._recipes import StrPath

Item = TypeVar("Item")
Roi = tuple[int, int, int, int]

_POLL_SECONDS = 0.1
# A step that reports no progress cannot be cancelled. After this timeout it finishes in the
# background.
_CANCEL_TIMEOUT_SECONDS = 0.5


class KinemaWarning(UserWarning):
    """A non-fatal condition, such as damaged frames or a skipped clip."""


def emit_warning(message: str) -> None:
    """Emits a `KinemaWarning`, attributed to the first caller outside this package."""
    stack_level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("kinema."):
        stack_level, frame = stack_level + 1, frame.f_back
    warnings.warn(message, KinemaWarning, stacklevel=stack_level)


@dataclass(frozen=True)
class RunOptions:
    """The execution options of one call. The recipe defines what is computed."""

    seed: int = 0
    threads: int | None = None
    cache: bool | StrPath | None = False
    fps: float | None = None
    roi: Roi | None = None
    allow_partial: bool = False
    skip_bad: bool = False
    allow_overlap: bool = False
    progress: bool | None = None
    client: Any = None

    def create_run(self) -> _core.Run:
        if self.seed is None or not 0 <= operator.index(self.seed) < 2**64:
            raise InvalidArgumentError(
                f"seed is {self.seed}, but must be from 0 to 2**64 - 1", "seed"
            )
        if self.threads is not None and operator.index(self.threads) < 0:
            raise InvalidArgumentError(
                f"threads is {self.threads}, but must be 1 or more, or None for all", "threads"
            )
        if self.roi is not None and len(self.roi) != 4:
            raise InvalidArgumentError(
                f"roi is {self.roi}, but must be (left, top, width, height)", "roi"
            )
        directory = (
            _core.get_default_cache_directory() if self.cache is True else self.cache or None
        )
        run = _core.Run(
            self.seed,
            self.threads or 0,
            directory,
            self.fps,
            self.roi,
            bool(self.allow_partial),
            bool(self.skip_bad),
            bool(self.allow_overlap),
        )
        if self.client is not None:
            _core.use_workers(run, partial(dispatch_jobs, self.client))
        return run


class _WorkerThread(threading.Thread, Generic[Item]):
    """Queues each item that `task_function` emits as a 1-tuple, then None as a sentinel."""

    def __init__(
        self,
        task_function: Callable[[_core.Run, Callable[[Item], None]], None],
        run: _core.Run,
        max_queue_size: int,
    ) -> None:
        super().__init__(name="kinema", daemon=True)
        self.task_function = task_function
        self.core_run = run
        self.items: queue.Queue[tuple[Item] | None] = queue.Queue(max_queue_size)
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.task_function(self.core_run, lambda item: self._put((item,)))
        except BaseException as error:
            self.error = error
        del self.task_function  # It may hold large arrays.
        _core.shut_down_thread_pool()
        self._put(None)

    def _put(self, entry: tuple[Item] | None) -> None:
        while not self.core_run.cancelled:
            try:
                return self.items.put(entry, timeout=_POLL_SECONDS)
            except queue.Full:
                continue
        return None

    def stop(self) -> None:
        self.core_run.cancel()
        if self.is_alive():
            self.join(_CANCEL_TIMEOUT_SECONDS)


def stream_from_thread(
    task_function: Callable[[_core.Run, Callable[[Item], None]], None],
    options: RunOptions,
    max_queue_size: int = 0,
) -> Generator[Item, None, None]:
    """Yields the items that `task_function(run, emit)` emits. Closing the generator cancels it.

    Unless `max_queue_size` is 0, `emit` blocks while that many items are queued.
    """
    worker = _WorkerThread(task_function, options.create_run(), max_queue_size)
    bar = ProgressBar(options.progress)
    try:
        worker.start()
        while True:
            try:
                entry = worker.items.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                _emit_pending_warnings(worker.core_run, bar)
                bar.show(*worker.core_run.get_progress())
                continue
            _emit_pending_warnings(worker.core_run, bar)
            if entry is None:
                break
            bar.hide()  # The caller may print.
            yield entry[0]
    finally:
        worker.stop()
        bar.hide()
    if worker.error is not None:
        raise worker.error


def run_in_thread(task_function: Callable[[_core.Run], Item], options: RunOptions) -> Item:
    """Returns the result of `task_function(run)`."""

    def emit_result(run: _core.Run, emit: Callable[[Item], None]) -> None:
        emit(task_function(run))

    (result,) = stream_from_thread(emit_result, options)
    return result


def _emit_pending_warnings(run: _core.Run, bar: ProgressBar) -> None:
    for message in run.drain_warnings():
        bar.hide()
        emit_warning(message)


@atexit.register
def _stop_workers() -> None:
    """Stops all worker threads before the library's static destructors run."""
    # After an uncaught KeyboardInterrupt, Python exits by SIGINT and runs no destructors.
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    for worker in threading.enumerate():
        if isinstance(worker, _WorkerThread):
            worker.stop()
            if not interrupted:
                worker.join()
