"""Dispatches the library's jobs to a Dask client, which schedules and retries them."""

import math
import queue
import time
from concurrent.futures import CancelledError
from typing import Any

from kinema import _core

# Scheduling a task costs about a tenth of processing a short clip, so jobs are batched.
_MAX_BATCH_SIZE = 16
# Enough to saturate a cluster, or to make an adaptive one scale up.
_MIN_PENDING_BATCHES = 128
# A job is a few bytes, unless it holds frames.
_MAX_BATCH_BYTES = 4_000_000
_MAX_PENDING_BYTES = 250_000_000
_POLL_SECONDS = 0.1
_THREAD_QUERY_SECONDS = 0.5


class _PicklableJobRunner:
    """The state shared by one task's jobs. Pickled as bytes, and built once per worker."""

    def __init__(self, shared_state: bytes) -> None:
        self.shared_state = shared_state
        self.run = _core.JobRunner(shared_state).run

    def __reduce__(self) -> tuple[Any, ...]:
        return _PicklableJobRunner, (self.shared_state,)


def run_kinema_jobs(runner: _PicklableJobRunner, batch: list[bytes]) -> list[bytes]:
    """Runs a batch on a worker. Dask's dashboard shows this function's name."""
    return [runner.run(job) for job in batch]


class _BatchDispatcher:
    """Keeps a window of batches pending. The window follows the cluster's current size."""

    def __init__(self, client: Any, jobs: _core.JobSet) -> None:
        self.client = client
        self.jobs = jobs
        self.submitted_count = 0
        self.pending: dict[Any, tuple[range, int]] = {}
        self.completed: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.thread_count = 0
        self.next_query_time = -math.inf

    def run(self) -> None:
        # Unlike scattered data, a task's result can be recomputed when its worker dies.
        runner = self.client.submit(_PicklableJobRunner, self.jobs.shared_state, pure=False)
        try:
            while self.submitted_count < self.jobs.count or self.pending:
                if self.jobs.cancelled:
                    raise CancelledError
                self.update_thread_count()
                if self.submitted_count < self.jobs.count and not self.is_full():
                    self.submit_batch(runner)
                else:
                    self.collect_batch()
        finally:
            for future in [runner, *self.pending]:
                future.release()

    def update_thread_count(self) -> None:
        if time.monotonic() >= self.next_query_time:
            self.thread_count = sum(self.client.nthreads().values())
            self.next_query_time = time.monotonic() + _THREAD_QUERY_SECONDS

    def get_window_size(self) -> int:
        return max(4 * self.thread_count, _MIN_PENDING_BATCHES)

    def is_full(self) -> bool:
        if sum(size for _, size in self.pending.values()) > _MAX_PENDING_BYTES:
            return len(self.pending) > 2 * self.thread_count
        return len(self.pending) >= self.get_window_size()

    def submit_batch(self, runner: Any) -> None:
        # Guided self-scheduling: a window of batches takes at most half of the remaining jobs, so
        # that some are left for workers that join later.
        start = self.submitted_count
        max_size = (self.jobs.count - start) // (2 * self.get_window_size())
        batch: list[bytes] = []
        byte_count = 0
        while (
            len(batch) < min(max(max_size, 1), _MAX_BATCH_SIZE) and byte_count <= _MAX_BATCH_BYTES
        ):
            batch.append(self.jobs.make_job(start + len(batch)))
            byte_count += len(batch[-1])
        self.submitted_count += len(batch)
        future = self.client.submit(run_kinema_jobs, runner, batch, pure=False)
        self.pending[future] = range(start, self.submitted_count), byte_count
        future.add_done_callback(self.completed.put)

    def collect_batch(self) -> None:
        """Stores the results of one batch, if one completes within `_POLL_SECONDS`."""
        try:
            future = self.completed.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return
        for index, result in zip(self.pending.pop(future)[0], future.result(), strict=True):
            self.jobs.store_result(index, result)


def dispatch_jobs(client: Any, jobs: _core.JobSet) -> None:
    _BatchDispatcher(client, jobs).run()
