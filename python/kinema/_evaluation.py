"""Evaluation on held-out clips."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinema import _core
from kinema._datasets import Dataset, LabelMerges, load_dataset
from kinema._errors import InvalidArgumentError
from kinema._files import check_output
from kinema._recipes import Settings, StrPath, read_recipe
from kinema._results import to_frame
from kinema._running import Roi, RunOptions, run_in_thread
from kinema._scan_metrics import ScanMetrics, convert_scan_metrics
from kinema._scanning import Model, resolve_model

if TYPE_CHECKING:
    import pandas


class TestedClip(NamedTuple):
    clip: str
    group: str
    fold: int
    truth: list[str]
    label: str | None
    scores: dict[str, float]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Metrics in [0, 1], pooled over all folds. A clip without a label counts as an error."""

    scan: ScanMetrics | None = field(default=None, kw_only=True)
    """For annotated recordings, the metrics of scanning them. The other metrics are then of the
    easier task of classifying each annotated interval as a clip."""
    protocol: str
    accuracy: float
    mean_class_accuracy: float
    interval: tuple[float, float]
    """The 95% confidence interval of `mean_class_accuracy`."""
    map: float
    partial: bool
    """Whether only a part of a published set was used."""
    classes: list[str]
    description: str
    confusion: NDArray[np.int_] = field(repr=False)
    """Counts by true class and predicted class."""
    clips: list[TestedClip] = field(repr=False)
    skipped: dict[str, str]
    """The clips that were skipped, each with the reason."""

    def to_frame(self) -> "pandas.DataFrame":
        return to_frame(self.clips)


def evaluate(
    data: Dataset | StrPath | Sequence[StrPath],
    recipe: StrPath | None = None,
    *,
    settings: Settings | None = None,
    model: "Model | None" = None,
    protocol: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    test_share: float | None = None,
    ignore: Sequence[str] = (),
    merge: LabelMerges | None = None,
    seed: int = 0,
    threads: int | None = None,
    cache: bool | StrPath = True,
    fps: float | None = None,
    roi: Roi | None = None,
    allow_partial: bool = False,
    skip_bad: bool = False,
    allow_overlap: bool = False,
    progress: bool | None = None,
    client: Any = None,
    report: StrPath | None = None,
    thumbnails: bool = True,
) -> Evaluation:
    """As `kinema evaluate`: trains and tests by the strictest protocol that the data allows.

    With `model`, evaluates that model without training. `report` is the path of an HTML report.
    `ignore` and `merge` are those of `load_dataset`.
    """
    protocol_arguments = (protocol, folds, repeats, test_share)
    if model is not None and any(
        value is not None for value in (recipe, settings, *protocol_arguments)
    ):
        raise InvalidArgumentError(
            "model cannot be combined with recipe, settings or protocol options", "model"
        )
    if not isinstance(data, Dataset):
        data = load_dataset(data, ignore=ignore, merge=merge, skip_bad=skip_bad)
    elif ignore or merge:
        raise InvalidArgumentError(
            "data is a Dataset, so pass ignore and merge to load_dataset",
            "ignore" if ignore else "merge",
        )
    core_model = None if model is None else resolve_model(model)
    tested_recipe = core_model.recipe if core_model else read_recipe(recipe or "default", settings)
    if report is not None:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise InvalidArgumentError(
                f"report is {os.fspath(report)!r}, but must end in .html", "report"
            )
        check_output(report, data._data.files)

    def run_evaluation(run: _core.Run) -> _core.Evaluation:
        if core_model:
            result = _core.evaluate_model(data._data, core_model, run)
        else:
            result = _core.evaluate_recipe(data._data, tested_recipe, *protocol_arguments, run)
        if report is not None:
            _core.write_report(report, result, tested_recipe, data.path, thumbnails, run)
        return result

    options = RunOptions(
        seed, threads, cache, fps, roi, allow_partial, skip_bad, allow_overlap, progress, client
    )
    return _convert_evaluation(run_in_thread(run_evaluation, options))


def _convert_evaluation(result: _core.Evaluation) -> Evaluation:
    metrics, classes = result.metrics, result.classes
    interval = metrics.mean_class_accuracy_interval
    clips = [
        TestedClip(
            tested.clip.describe(),
            tested.clip.group,
            tested.fold,
            tested.clip.labels,
            tested.prediction.label,
            dict(zip(classes, tested.prediction.scores, strict=True)),
        )
        for tested in result.clips
    ]
    return Evaluation(
        result.protocol,
        metrics.accuracy,
        metrics.mean_class_accuracy,
        (interval.low, interval.high),
        metrics.mean_average_precision,
        result.partial,
        classes,
        "\n".join(result.descriptions),
        np.array(metrics.confusion),
        clips,
        {clip.path: clip.reason for clip in result.skipped},
        scan=None if result.scan is None else convert_scan_metrics(result.scan),
    )
