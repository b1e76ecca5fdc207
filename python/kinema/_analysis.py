"""Statistics of predicted or annotated events, as data frames."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from kinema import _core
from kinema._datasets import LabelMerges, make_dataset_options
from kinema._errors import InvalidArgumentError
from kinema._files import check_output, require_files
from kinema._recipes import StrPath
from kinema._results import Event, VideoEvent, to_frame
from kinema._running import RunOptions, run_in_thread

if TYPE_CHECKING:
    import pandas

Events: TypeAlias = "StrPath | Iterable[StrPath] | Iterable[Event | VideoEvent] | pandas.DataFrame"


@dataclass(frozen=True, eq=False)
class Analysis:
    """The tables of `kinema analyze`. Times are in seconds, and an undefined value is NaN."""

    totals: "pandas.DataFrame"
    """A row per behaviour, over all recordings and subjects."""
    summary: "pandas.DataFrame" = field(repr=False)
    """A row per recording, subject and behaviour."""
    transitions: "pandas.DataFrame" = field(repr=False)
    bins: "pandas.DataFrame | None" = field(repr=False)
    """None without `bin_width`."""
    kappa: float | None = None
    """Cohen's kappa. This and the following are None without `against`."""
    frame_accuracy: float | None = None
    agreement: "pandas.DataFrame | None" = field(default=None, repr=False)
    """A row per behaviour, and a last one for all."""
    comparison: "pandas.DataFrame | None" = field(default=None, repr=False)
    """Kappa and both totals, per recording, subject and behaviour."""


def analyze(
    events: Events,
    *,
    against: "Events | None" = None,
    bin_width: float | None = None,
    coded: str | None = None,
    subjects: Sequence[str] = (),
    point_window: float = 1,
    tiers: Sequence[str] = (),
    tier_labels: bool = False,
    ignore: Sequence[str] = (),
    merge: LabelMerges | None = None,
    report: StrPath | None = None,
) -> Analysis:
    """As `kinema analyze`: summarises events, and compares them with those of `against`.

    Each is one or more files or directories, the events of a scan, or a data frame with the columns
    `start`, `end` and `label`, and optionally `path` and `subject`. Labels become text.
    """
    options = make_dataset_options(coded, subjects, point_window, tiers, tier_labels, ignore, merge)
    first = _load_events(events, "events", options)
    other = None if against is None else _load_events(against, "against", options)
    if report is not None:
        check_output(report, first.files + (other.files if other else []))
    result = run_in_thread(
        lambda run: _core.analyze(first, other, bin_width, options, run), RunOptions()
    )
    if report is not None:
        title = events if isinstance(events, str | os.PathLike) else ""
        _core.write_analysis_report(report, result, title)
    agreement = result.agreement
    return Analysis(
        _convert_table(result.totals),
        _convert_table(result.summary),
        _convert_table(result.transitions),
        _convert_table(result.bins) if result.bins else None,
        agreement.kappa if agreement else None,
        agreement.frame_accuracy if agreement else None,
        _convert_table(agreement.by_label) if agreement else None,
        _convert_table(agreement.by_recording) if agreement else None,
    )


def _load_events(source: Any, parameter: str, options: _core.DatasetOptions) -> _core.EventSet:
    import pandas

    def load_files(paths: list[StrPath]) -> _core.EventSet:
        require_files(paths)
        return run_in_thread(lambda run: _core.load_events(paths, options, run), RunOptions())

    if not isinstance(source, pandas.DataFrame):
        items: list[Any] = [source] if isinstance(source, str | os.PathLike) else list(source)
        if items and all(isinstance(item, str | os.PathLike) for item in items):
            return load_files(items)
        source = to_frame(items)
    # A temporary table gives data frames the validation and the label options of files.
    with TemporaryDirectory() as directory:
        file = Path(directory, f"{parameter}.csv")
        _select_event_columns(source, parameter).to_csv(file, index=False, float_format="%.6f")
        return load_files([file])


def _select_event_columns(frame: "pandas.DataFrame", parameter: str) -> "pandas.DataFrame":
    if missing := [name for name in ("start", "end", "label") if name not in frame]:
        raise InvalidArgumentError(f"{parameter} lacks the columns {missing}", parameter)
    if "status" in frame:
        frame = frame[frame["status"] == "final"]
    frame = frame.filter(["path", "subject", "label", "start", "end"])
    frame = frame.astype({name: "string" for name in ("subject", "label") if name in frame})
    if "path" in frame:
        frame = frame.assign(path=[str(Path(path).absolute()) for path in frame["path"]])
    return frame


def _convert_table(table: _core.ResultTable) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(
        {key: pandas.Series(values, dtype=dtype) for key, dtype, values in table.list_columns()}
    )
