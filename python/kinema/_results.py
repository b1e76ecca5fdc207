"""Result types of predictions and scans, and their conversion to a data frame."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kinema import _core
from kinema._labels import LabelSet

if TYPE_CHECKING:
    import pandas


class Prediction(NamedTuple):
    clip: str
    label: Any
    """The most likely class; None when the clip has no motion, or has an `error`."""
    labels: list[Any]
    """All predicted labels. More than one only for a model trained on overlapping labels."""
    scores: dict[Any, float]
    error: str | None = None
    error_code: str | None = None
    """With `error_parameter`, the `code` and `parameter` of the `kinema.Error`."""
    error_parameter: str | None = None


class Event(NamedTuple):
    """An interval in which a behaviour occurs, in seconds.

    A gap in the video has the label "unobserved" and a NaN score.
    """

    start: float
    end: float
    label: Any
    score: float
    status: str = "final"
    """With `provisional=True`, also "provisional" or "withdrawn"."""


class VideoEvent(NamedTuple):
    path: Path
    start: float
    end: float
    label: Any
    score: float


def convert_prediction(
    clip: _core.Clip, outcome: _core.PredictionResult, classes: list[str], labels: LabelSet
) -> Prediction:
    """`classes` are the model's, which may lack one of `labels`, or add the background."""
    if error := outcome.error:
        return Prediction(clip.describe(), None, [], {}, str(error), error.code, error.parameter)
    prediction = outcome.prediction
    assert prediction is not None
    scores = dict(zip(classes, prediction.scores, strict=True))
    predicted_names = prediction.labels
    return Prediction(
        clip.describe(),
        labels.by_name.get(prediction.label or ""),
        [label for name, label in labels.by_name.items() if name in predicted_names],
        {label: scores.get(name, 0.0) for name, label in labels.by_name.items()},
    )


def convert_event(event: _core.Event, labels: LabelSet) -> Event:
    label = labels.by_name.get(event.label, event.label)  # The label of a gap is not a class.
    return Event(event.start, event.end, label, event.score, event.status.name.lower())


def to_frame(results: Iterable[NamedTuple]) -> "pandas.DataFrame":
    """A row for each event, prediction or tested clip. Scores get a column `score_CLASS` each."""
    import pandas

    rows = [result._asdict() for result in results]
    for row in rows:
        row.update({f"score_{label}": score for label, score in row.pop("scores", {}).items()})
    if not rows:  # Only a scan can have no results.
        return pandas.DataFrame(columns=list(Event._fields))
    frame = pandas.DataFrame(rows)
    if any(row.get("label", "") is None for row in rows):  # Avoids casting integers to float.
        frame["label"] = pandas.array([row["label"] for row in rows])
    return frame
