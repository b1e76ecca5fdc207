"""The batching of jobs, against a client whose size the test controls."""

from concurrent.futures import Future

from kinema import _dask


class FakeFuture(Future):
    def release(self):
        pass


class GrowingCluster:
    """Both a job set and a client. No task completes until the late workers have all got one."""

    shared_state = b""
    cancelled = False
    count = 4000
    final_thread_count = 500

    def __init__(self):
        self.query_count = 0
        self.is_saturated = False
        self.tasks = []
        self.results = {}

    def nthreads(self):
        self.query_count += 1
        self.cancelled = self.query_count > 10 and not self.results
        return {"worker": 1 if self.query_count == 1 else self.final_thread_count}

    def submit(self, function, *arguments, pure):
        future = FakeFuture()
        if function is _dask.run_kinema_jobs:
            self.tasks.append((future, arguments[1]))
        while self.tasks and (len(self.tasks) >= self.final_thread_count or self.is_saturated):
            self.is_saturated = True
            task, batch = self.tasks.pop()
            task.set_result(batch)
        return future

    def make_job(self, index):
        return str(index).encode()

    def store_result(self, index, result):
        self.results[index] = int(result)


def test_workers_that_join_late_all_get_a_batch():
    cluster = GrowingCluster()
    _dask.dispatch_jobs(cluster, cluster)
    assert cluster.results == {index: index for index in range(cluster.count)}
