"""The classifier, as a scikit-learn estimator."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from kinema import _core
from kinema._clips import Video, read_clips
from kinema._datasets import Dataset
from kinema._errors import Error, check_batch_errors, format_list
from kinema._estimator import VideoEstimator
from kinema._files import check_output, load_model
from kinema._labels import LabelSet
from kinema._predicting import predict_clips
from kinema._recipes import Settings, StrPath, read_recipe
from kinema._results import Event, Prediction
from kinema._running import Roi, RunOptions, emit_warning, run_in_thread
from kinema._scanning import FrameStream, scan


class ActionClassifier(ClassifierMixin, VideoEstimator):  # type: ignore[misc]
    """Learns to label clips. X is a list of paths, arrays of frames, `(frames, fps)` or `Clip`.

    Parameters
    ----------
    recipe : a built-in recipe's name, a TOML file, or TOML text.
    settings : changes to the recipe, such as `{"encoder.words": 32}`.
    seed : the same clips, recipe and seed give the same model.
    no_label : what `predict` returns for a clip without motion. The default is not a class:
        "" for string labels, and -1 (or less than every class) for numeric labels.
    fps : overrides the rate of video files. Images, and arrays without a rate, default to 25.
    roi : `(left, top, width, height)`, in pixels. Only this region is analysed.
    allow_partial : accept a video that is truncated.
    skip_bad : skip clips that cannot be read. `predict` gives them `no_label`.
    threads : by default, one for each core.
    cache : keep descriptors between calls, in the user's cache or in this directory.
    progress : show a bar. By default, in a terminal or a notebook.
    client : a Dask client, on whose workers the videos are read.

    Attributes
    ----------
    classes_ : the labels, sorted, in their own type. Columns of scores follow it.
    validation_accuracy_ : in the cross-validation that tuned the classifier, if there was one.
    skipped_ : the clips that `skip_bad` skipped, each with the reason.
    """

    def __init__(
        self,
        recipe: StrPath = "default",
        *,
        settings: Settings | None = None,
        seed: int = 0,
        no_label: Any = None,
        fps: float | None = None,
        roi: Roi | None = None,
        allow_partial: bool = False,
        skip_bad: bool = False,
        threads: int | None = None,
        cache: bool | StrPath = True,
        progress: bool | None = None,
        client: Any = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.seed = seed
        self.no_label = no_label
        self.fps = fps
        self.roi = roi
        self.allow_partial = allow_partial
        self.skip_bad = skip_bad
        self.threads = threads
        self.cache = cache
        self.progress = progress
        self.client = client

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Trains on videos and their labels, or on a `Dataset` alone, as `kinema train` does.

        For multi-label data, `y` holds sets of labels, or is an indicator matrix. Related clips,
        such as those of one person, share one of `groups`, and tuning keeps them together.
        """
        recipe = read_recipe(self.recipe, self.settings)
        labels = None
        if isinstance(X, Dataset):
            if y is not None or groups is not None:
                raise ValueError("y and groups must be None if X is a Dataset; or pass its `clips`")
            data = X._data
        else:
            labels, names = LabelSet.read(y)
            clips = read_clips(X, self._get_options(), must_exist=not self.skip_bad)
            data = _make_dataset(clips, names, groups)
        model = run_in_thread(lambda run: _core.Model.train(data, recipe, run), self._get_options())
        if labels:
            labels.store_in(model)
        return self._set_fitted_state(model, labels or LabelSet.from_model(model), data.files)

    def predictions(self, X: Any) -> list[Prediction]:
        """Returns a `Prediction` per clip. A clip that cannot be read has `error` set."""
        return self._predict_clips(X, must_exist=False)[0]

    def predict(self, X: Any) -> NDArray[Any]:
        """Returns a label per clip, or an indicator matrix for a multi-label model."""
        predictions = self._predict_and_check(X)
        if self._labels.is_multilabel:
            classes = self.classes_.tolist()
            return np.array(
                [[label in result.labels for label in classes] for result in predictions], int
            )
        no_label = self._labels.get_default_no_label() if self.no_label is None else self.no_label
        if static_clips := [
            result.clip for result in predictions if result.label is None and not result.error
        ]:
            emit_warning(
                format_list(
                    f"no motion detected in these clips, which are labelled {no_label!r}",
                    static_clips,
                )
            )
        return self._labels.to_array([result.label for result in predictions], no_label)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Returns a column per entry of `classes_`. Clips without motion get uniform scores."""
        predictions = self._predict_and_check(X)
        class_count = len(self.classes_)
        default_scores = [0 if self._labels.is_multilabel else 1 / class_count] * class_count
        return np.array(
            [list(result.scores.values()) or default_scores for result in predictions], float
        )

    def scan(self, video: Video | FrameStream, **options: Any) -> Generator[Event, None, None]:
        """`kinema.scan` with this model. Shared options but `cache` default to this one's."""
        shared_options = ("fps", "roi", "allow_partial", "threads", "progress", "client")
        defaults = self._get_inference_options()
        return scan(
            self, video, **{name: getattr(defaults, name) for name in shared_options} | options
        )

    def save(self, path: StrPath) -> None:
        """Writes the model for `kinema.load` and for the command. A failure leaves the old file."""
        model = self._get_fitted_model()
        check_output(path, self._inputs, is_model=True)
        model.save(path)

    def _set_fitted_state(self, model: _core.Model, labels: LabelSet, inputs: list[Path]) -> Self:
        self._model = model
        self._inputs = inputs
        self._labels = labels
        self.classes_ = labels.classes
        self.validation_accuracy_ = model.training.validation_accuracy
        self.skipped_ = {clip.path: clip.reason for clip in model.training.skipped}
        return self

    def _get_fitted_model(self) -> _core.Model:
        check_is_fitted(self)
        return self._model

    def _get_inference_options(self) -> RunOptions:
        """Leaves out what the model applies itself: its region to any size, its rate to images."""
        model, options = self._get_fitted_model(), self._get_options()
        if options.roi is not None and list(options.roi) == model.roi:
            options = replace(options, roi=None)
        if options.fps == model.image_fps and model.file_fps is None:
            options = replace(options, fps=None)
        return options

    def _predict_clips(self, X: Any, must_exist: bool) -> tuple[list[Prediction], list[Error]]:
        return predict_clips(
            self._get_fitted_model(), self._labels, X, self._get_inference_options(), must_exist
        )

    def _predict_and_check(self, X: Any) -> list[Prediction]:
        predictions, errors = self._predict_clips(X, must_exist=not self.skip_bad)
        if not self.skip_bad:
            check_batch_errors("some clips cannot be used", errors, skip_bad_applies=True)
        elif errors:
            messages = dict.fromkeys(map(str, errors))
            emit_warning(format_list("these clips cannot be used, and are not labelled", messages))
        return predictions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def load(path: StrPath) -> ActionClassifier:
    """Loads a model written by `save` or the command. As in the command, the cache is off."""
    model = load_model(path)
    classifier = ActionClassifier(model.recipe.toml, seed=model.training.seed, cache=False)
    classifier.set_params(
        fps=model.file_fps if model.image_fps == 25 else model.image_fps,
        roi=None if model.roi is None else tuple(model.roi),
    )
    return classifier._set_fitted_state(model, LabelSet.from_model(model), [])


def _make_dataset(clips: list[_core.Clip], labels: list[list[str]], groups: Any) -> _core.Dataset:
    names = [""] * len(clips) if groups is None else [str(group) for group in groups]
    for argument_name, count in (("labels", len(labels)), ("groups", len(names))):
        if count != len(clips):
            raise ValueError(f"there are {len(clips)} videos, but {count} {argument_name}")
    for clip, clip_labels, group in zip(clips, labels, names, strict=True):
        clip.labels = clip_labels
        clip.group = group
    return _core.make_dataset(clips)
