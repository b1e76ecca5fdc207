"""Trains on a Dask cluster on loopback, with one worker process and with two.

    PYTHONPATH=build/release/python python benchmarks/cluster.py DATA

The speed-up is a ratio of elapsed times, and so needs two idle cores. So that the comparison is of
workers, the caller learns codebooks and classifiers on one thread.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster

import kinema


def time_fit_and_predict(
    data: kinema.Dataset, client: Any, directory: Path
) -> tuple[float, float, bytes]:
    """Seconds to train from a cold cache and to label the same clips with none, and the model."""
    model = kinema.ActionClassifier(client=client, cache=directory, threads=1, progress=False)
    start = time.perf_counter()
    model.fit(data)
    fitted = time.perf_counter()
    model.set_params(cache=False).predict(data.clips)
    labelled = time.perf_counter()
    model.save(directory / "model")
    return fitted - start, labelled - fitted, (directory / "model").read_bytes()


def main(path: str) -> None:
    data = kinema.load_dataset(path)
    models = set()
    print("workers  fit s  predict s")
    for workers in (0, 1, 2):
        with (
            tempfile.TemporaryDirectory() as directory,
            LocalCluster(
                n_workers=workers, threads_per_worker=1, dashboard_address=None
            ) as cluster,
            Client(cluster) as client,
        ):
            client.run(kinema.recipes)  # So that importing Kinema is not timed.
            fit, predict, model = time_fit_and_predict(
                data, client if workers else None, Path(directory)
            )
        models.add(model)
        print(f"{workers or 'none':>7}{fit:>7.1f}{predict:>11.1f}", flush=True)
    print("The models are", "the same." if len(models) == 1 else "NOT the same.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
