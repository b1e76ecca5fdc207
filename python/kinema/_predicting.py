"""Labelling clips, with no estimator."""

from dataclasses import replace
from typing import Any

from kinema import _core
from kinema._clips import read_clips
from kinema._errors import Error, InvalidArgumentError
from kinema._labels import LabelSet
from kinema._recipes import StrPath
from kinema._results import Prediction, convert_prediction
from kinema._running import Roi, RunOptions, run_in_thread
from kinema._scanning import Model, resolve_model


def predict(
    model: Model,
    videos: Any,
    *,
    fps: float | None = None,
    roi: Roi | None = None,
    allow_partial: bool = False,
    threads: int | None = None,
    cache: bool | StrPath = False,
    progress: bool | None = None,
    client: Any = None,
) -> list[Prediction]:
    """As `kinema predict`: each video's label and scores, or else its error."""
    core_model = resolve_model(model)
    options = RunOptions(
        0, threads, cache, fps, roi, allow_partial, progress=progress, client=client
    )
    return predict_clips(
        core_model, LabelSet.from_model(core_model), videos, options, must_exist=False
    )[0]


def predict_clips(
    model: _core.Model, labels: LabelSet, videos: Any, options: RunOptions, must_exist: bool
) -> tuple[list[Prediction], list[Error]]:
    """Returns a prediction for each clip, and the errors of the clips that failed."""
    array_fps = model.image_fps if options.fps is None else options.fps
    clips = read_clips(videos, replace(options, fps=array_fps), must_exist)
    outcomes = run_in_thread(lambda run: model.predict(clips, run), options)
    classes = model.classes
    predictions = [
        convert_prediction(clip, outcome, classes, labels)
        for clip, outcome in zip(clips, outcomes, strict=True)
    ]
    errors = [
        _add_clip_name(error, clip)
        for clip, outcome in zip(clips, outcomes, strict=True)
        if (error := outcome.error)
    ]
    return predictions, errors


def _add_clip_name(error: Error, clip: _core.Clip) -> Error:
    """An error about a value, such as a pixel out of range, does not name its video."""
    if not isinstance(error, InvalidArgumentError):
        return error
    return InvalidArgumentError(f"{clip.describe()}: {error}", error.parameter)
