"""Labels of any type. The core model identifies classes by their string form."""

import json
import numbers
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kinema import _core
from kinema._errors import InvalidModelError

_METADATA_KEY = "python_labels"
# The class of clips that have no label in multi-label data.
_BACKGROUND = "background"


@dataclass(frozen=True)
class LabelSet:
    classes: NDArray[Any]
    is_multilabel: bool
    """Whether a clip may have several labels."""

    @classmethod
    def read(cls, y: Any) -> tuple[Self, list[list[str]]]:
        """Returns the label set, and each clip's class names.

        `y` has a label for each clip, or a collection of labels, or a row of 0 and 1.
        """
        if isinstance(y, str) or not hasattr(y, "__iter__"):
            raise TypeError(f"y is {y!r}, but must have a label for each video")
        columns = getattr(y, "columns", None)
        if hasattr(y, "toarray"):
            y = y.toarray()
        rows = list(np.asarray(y) if hasattr(y, "__array__") else y)
        if not any(_is_collection(row) for row in rows):
            return cls._from_single_labels(_to_label_array(y if hasattr(y, "__array__") else rows))
        if getattr(y, "shape", ())[1:] == (1,):
            return cls._from_single_labels(_to_label_array(np.asarray(y)[:, 0]))
        if _is_indicator(rows):
            classes = np.arange(len(rows[0])) if columns is None else _to_label_array(list(columns))
            rows = [classes[np.asarray(row, bool)] for row in rows]
        else:
            rows = [list(row) if _is_collection(row) else [row] for row in rows]
            classes = np.unique(_to_label_array([label for row in rows for label in row]))
        labels = cls(classes, is_multilabel=True)
        name_by_label = dict(zip(classes.tolist(), labels.names, strict=True))
        return labels, [[name_by_label[label] for label in row] or [_BACKGROUND] for row in rows]

    @classmethod
    def _from_single_labels(cls, values: NDArray[Any]) -> tuple[Self, list[list[str]]]:
        classes, class_indices = np.unique(values, return_inverse=True)
        labels = cls(classes, is_multilabel=False)
        return labels, [[labels.names[index]] for index in class_indices]

    @classmethod
    def from_model(cls, model: _core.Model) -> Self:
        if _METADATA_KEY not in model.metadata:
            is_multilabel = sum(model.training.clips_per_class) > model.training.clips
            return cls(np.array(model.classes), is_multilabel)
        try:
            metadata = json.loads(model.metadata[_METADATA_KEY])
            classes = _to_label_array(metadata["classes"])
            if classes.dtype.kind != "U":
                classes = classes.astype(np.dtype(metadata["dtype"]), casting="unsafe")
            labels = cls(_to_label_array(classes), bool(metadata["several"]))
            if not {*model.classes} <= {*labels.names, *[_BACKGROUND] * labels.is_multilabel}:
                raise ValueError("it does not list all of the model's classes")
        except (ValueError, TypeError, KeyError) as error:
            raise InvalidModelError(
                f"the model is damaged: invalid label metadata: {error}"
            ) from None
        return labels

    def store_in(self, model: _core.Model) -> None:
        """Stores label types as metadata. Strings need none, so the file equals the command's."""
        if self.is_multilabel or self.classes.tolist() != model.classes:
            metadata = {"classes": self.classes.tolist(), "dtype": self.classes.dtype.name}
            model.metadata = {_METADATA_KEY: json.dumps(metadata | {"several": self.is_multilabel})}

    @cached_property
    def names(self) -> list[str]:
        return [str(value) for value in self.classes.tolist()]

    @cached_property
    def by_name(self) -> dict[str, Any]:
        return dict(zip(self.names, self.classes.tolist(), strict=True))

    def get_default_no_label(self) -> Any:
        """Returns a non-class value that is comparable with the classes, as metrics require."""
        if self.classes.dtype.kind in "OU":
            return ""
        return min(-1, int(self.classes.min()) - 1)

    def to_array(self, predictions: Sequence[Any], no_label: Any) -> NDArray[Any]:
        """Returns an array of the classes' dtype, widened only if `no_label` replaces a None."""
        if all(label is not None for label in predictions):
            return np.array(predictions, self.classes.dtype)
        is_same_kind = self.classes.dtype.kind != "O" and isinstance(no_label, str) == (
            self.classes.dtype.kind == "U"
        )
        dtype = None if is_same_kind else object
        return np.array([no_label if label is None else label for label in predictions], dtype)


def _is_collection(label: object) -> bool:
    return isinstance(label, Collection) and not isinstance(label, str | bytes)


def _is_indicator(rows: list[Any]) -> bool:
    """As in scikit-learn, rows of one length that hold nothing but 0 and 1."""
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return False
    lengths = {len(row) for row in rows}
    return len(lengths) == 1 and min(lengths) > 1 and all(set(row) <= {0, 1} for row in rows)


def _to_label_array(labels: Any) -> NDArray[Any]:
    """Checks that `labels` are all strings or all integers, with none missing."""
    items = labels if isinstance(labels, list) else np.asarray(labels).tolist()
    is_text = bool(items) and isinstance(items[0], str)
    for index, label in enumerate(items):
        is_number = isinstance(label, numbers.Real | np.bool_) and float(label).is_integer()
        if not (isinstance(label, str) and label.strip() if is_text else is_number):
            raise ValueError(
                f"label {index} is {label!r}, but labels must be all strings or all integers, "
                "and none may be empty"
            )
    values = np.asarray(labels)
    return np.array(items) if values.dtype.kind not in "biufU" and not is_text else values
