"""The events and step scores of recordings, as data frames."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kinema import _core
from kinema._clips import is_path, is_pixels_number_pair
from kinema._errors import Error, check_batch_errors, format_list
from kinema._files import require_files
from kinema._labels import LabelSet
from kinema._recipes import StrPath
from kinema._results import convert_event
from kinema._running import Roi, RunOptions, emit_warning
from kinema._scanning import Model, resolve_model, scan_batch

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class ScanTables:
    """The tables of `kinema scan`. Both data frames end with the columns `path` and `subject`."""

    events: "pandas.DataFrame"
    """`start`, `end`, `label` and `score`. A gap has the label "unobserved" and a NaN score.
    So that none is absent, each of several videos that has no event has a row labelled "coded"."""
    scores: "pandas.DataFrame"
    """`start`, `end` and a column per class, with a row per time step. A gap has NaN scores."""
    skipped: dict[str, Error]
    """The videos that `skip_bad` skipped, each with its error."""


def scan_tables(
    model: Model,
    videos: Any,
    *,
    smoothing: float = 1,
    reject_unknown: bool = False,
    skip_bad: bool = False,
    fps: float | None = None,
    roi: Roi | None = None,
    allow_partial: bool = False,
    threads: int | None = None,
    cache: bool | StrPath = True,
    progress: bool | None = None,
    client: Any = None,
) -> ScanTables:
    """As `kinema scan`: scans one video, a list of videos, a directory or a manifest.

    Finished videos are cached, so that an interrupted call resumes. Videos that cannot be read
    are named in one error after the others are done, unless `skip_bad` is set.
    """
    import pandas

    core_model = resolve_model(model)
    labels = LabelSet.from_model(core_model)
    if is_path(videos) and client is None:
        require_files([videos])
    is_batch = not _is_single_video(videos)
    if not is_batch:
        videos = [videos]
    scan_options = _core.ScanOptions(bool(reject_unknown), smoothing, cache_descriptors=False)
    options = RunOptions(
        0, threads, cache, fps, roi, allow_partial, progress=progress, client=client
    )
    score_columns = ["start", "end", *(labels.by_name[name] for name in core_model.behaviours)]
    events: list[tuple[Any, ...]] = []
    scores = [np.empty((0, len(score_columns)))]
    score_sources: list[tuple[str, str]] = []
    skipped = {}
    for video, subject in scan_batch(core_model, videos, scan_options, options, keep_scores=True):
        source = (str(video.path), subject)
        if error := video.error:
            skipped[source[0]] = error
            continue
        if is_batch and all(math.isnan(event.score) for event in video.events):
            events.append((0, video.duration, "coded", math.nan, *source))
        events += [(*convert_event(event, labels)[:4], *source) for event in video.events]
        scores.append(video.to_score_array(len(score_columns) - 2))
        score_sources += [source] * len(scores[-1])
    if not skip_bad:
        check_batch_errors("some videos cannot be scanned", [*skipped.values()], True)
    elif skipped:
        emit_warning(format_list("these videos cannot be scanned", skipped.values()))
    source_columns = ["path", "subject"]
    score_parts = [
        pandas.DataFrame(np.concatenate(scores), columns=score_columns),
        pandas.DataFrame(score_sources, columns=source_columns),
    ]
    event_table = pandas.DataFrame(
        events, columns=["start", "end", "label", "score", *source_columns]
    )
    return ScanTables(
        event_table.astype({"start": float, "end": float, "score": float}),
        pandas.concat(score_parts, axis=1),
        skipped,
    )


def _is_single_video(videos: Any) -> bool:
    if is_path(videos):
        return not _core.is_video_list(videos)
    if isinstance(videos, np.ndarray) and videos.dtype.kind in "uf":
        # With 4 axes, the last is either the colour channels of one video or the width of several.
        return videos.ndim < 4 or (videos.ndim == 4 and videos.shape[3] <= 4)
    return is_pixels_number_pair(videos)
