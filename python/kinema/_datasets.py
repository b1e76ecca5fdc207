"""Data sets, read as the command reads them."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kinema import _core
from kinema._clips import Clip, convert_clip
from kinema._errors import InvalidArgumentError
from kinema._files import require_files
from kinema._recipes import StrPath
from kinema._running import RunOptions, run_in_thread

if TYPE_CHECKING:
    import pandas

LabelMerges = Mapping[str, Sequence[str]]


class Dataset:
    """Labelled clips. `clips`, `labels` and `groups` are scikit-learn's X, y and groups."""

    def __init__(
        self, paths: list[StrPath], data: _core.Dataset, reload: Callable[[], "Dataset"]
    ) -> None:
        self.paths = [Path(path) for path in paths]
        self.path = self.paths[0]
        self.classes = data.classes
        self.description = f"{data.description}. {data.grouping}"
        self._data = data
        self._clips = data.clips
        self._reload = reload

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the path and the options, and unpickling reloads the dataset."""
        return self._reload, ()

    def __len__(self) -> int:
        return len(self._clips)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} clips in {len(self.classes)} classes: {self.description}>"

    @cached_property
    def clips(self) -> list[Clip]:
        return [convert_clip(clip) for clip in self._clips]

    @cached_property
    def labels(self) -> NDArray[Any]:
        """Strings; or, if any clip has several labels, an indicator matrix (clips, classes)."""
        labels = [clip.labels for clip in self._clips]
        if all(len(clip_labels) == 1 for clip_labels in labels):
            return np.array([clip_labels[0] for clip_labels in labels])
        return np.array(
            [[name in clip_labels for name in self.classes] for clip_labels in labels], int
        )

    @cached_property
    def groups(self) -> NDArray[np.str_] | None:
        groups = [clip.group for clip in self._clips]
        return np.array(groups) if any(groups) else None

    @cached_property
    def splits(self) -> NDArray[np.str_]:
        """Each clip's split: "train", "validation", "test" or "none"."""
        return np.array([clip.split.name.lower() for clip in self._clips])

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each clip. `label` is a list if any clip has several."""
        import pandas

        is_multilabel = self.labels.ndim > 1
        return pandas.DataFrame(
            {
                "path": [str(clip.path) for clip in self._clips],
                "start": np.array([clip.start for clip in self.clips], float),
                "end": np.array([clip.end for clip in self.clips], float),
                "label": [clip.labels for clip in self._clips] if is_multilabel else self.labels,
                "group": self.groups,
                "split": self.splits,
            }
        )


def load_dataset(
    path: StrPath | Sequence[StrPath],
    *,
    group_by: str = "",
    whole_videos: bool = False,
    split: int | None = None,
    split_lists: StrPath = "",
    coded: str | None = None,
    subjects: Sequence[str] = (),
    point_window: float = 1,
    tiers: Sequence[str] = (),
    tier_labels: bool = False,
    ignore: Sequence[str] = (),
    merge: LabelMerges | None = None,
    skip_bad: bool = False,
) -> Dataset:
    """Reads class directories, a published set, a CSV manifest, or BORIS or ELAN annotations.

    `path` may be a list of them. The options are those of the command: `ignore` lists labels to
    leave out, and `merge` maps each new label to the labels that it replaces. `skip_bad` keeps
    rows whose video is missing.
    """
    reload = partial(load_dataset, **locals())
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if not paths:
        raise InvalidArgumentError("path is an empty list", "path")
    require_files(paths)
    dataset_options = make_dataset_options(
        coded, subjects, point_window, tiers, tier_labels, ignore, merge
    )
    dataset_options.group_by = group_by
    dataset_options.whole_videos = whole_videos
    dataset_options.split = split
    dataset_options.split_lists = split_lists
    dataset_options.keep_missing = skip_bad
    return Dataset(
        paths,
        run_in_thread(lambda run: _core.load_dataset(paths, dataset_options, run), RunOptions()),
        reload,
    )


def make_dataset_options(
    coded: str | None,
    subjects: Sequence[str],
    point_window: float,
    tiers: Sequence[str],
    tier_labels: bool,
    ignore: Sequence[str],
    merge: LabelMerges | None,
) -> _core.DatasetOptions:
    """Converts the keywords that select and rename annotations."""
    options = _core.DatasetOptions()
    options.subjects = _to_list(subjects)
    options.point_window = point_window
    options.tiers = _to_list(tiers)
    options.tier_labels = tier_labels
    options.ignored_labels = _to_list(ignore)
    options.label_map = _make_label_map(merge or {})
    if coded is not None:
        options.set_annotated_range(coded)
    return options


def _to_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _make_label_map(merge: LabelMerges) -> dict[str, str]:
    label_map: dict[str, str] = {}
    for new_label, old_labels in merge.items():
        for label in _to_list(old_labels):
            if label_map.setdefault(label, new_label) != new_label:
                raise InvalidArgumentError(
                    f"merge maps {label!r} to both {label_map[label]!r} and {new_label!r}", "merge"
                )
    return label_map
