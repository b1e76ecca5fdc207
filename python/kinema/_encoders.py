"""Transformers from videos, or from descriptors, to fixed-length vectors."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kinema import _core
from kinema._clips import list_videos, read_clips
from kinema._estimator import Estimator, VideoEstimator
from kinema._recipes import Settings, StrPath, format_assignments, read_recipe
from kinema._running import Roi, run_in_thread


class VideoEncoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, VideoEstimator):  # type: ignore[misc]
    """Turns each clip into its signature, with codebooks that it learns without labels.

    X and the parameters are as for `ActionClassifier`.
    """

    def __init__(
        self,
        recipe: StrPath = "default",
        *,
        settings: Settings | None = None,
        seed: int = 0,
        fps: float | None = None,
        roi: Roi | None = None,
        allow_partial: bool = False,
        threads: int | None = None,
        cache: bool | StrPath = True,
        progress: bool | None = None,
        client: Any = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.seed = seed
        self.fps = fps
        self.roi = roi
        self.allow_partial = allow_partial
        self.threads = threads
        self.cache = cache
        self.progress = progress
        self.client = client

    def fit(self, X: Any, y: Any = None) -> Self:
        recipe = read_recipe(self.recipe, self.settings)
        clips = read_clips(X, self._get_options(), must_exist=True)
        self.encoder_ = run_in_thread(
            lambda run: _core.VideoEncoder.fit(clips, recipe, run), self._get_options()
        )
        self._n_features_out = self.encoder_.size
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float32]:
        videos = list_videos(X)  # X may be a generator, which can be read only once.
        return self.fit(videos).transform(videos)

    def transform(self, X: Any) -> NDArray[np.float32]:
        check_is_fitted(self)
        clips = read_clips(X, self._get_options(), must_exist=True)
        return run_in_thread(lambda run: self.encoder_.encode(clips, run), self._get_options())


class DescriptorEncoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Turns each clip's descriptors into one signature. X has an array of rows for each clip.

    `type` is "fisher", "vlad", "vlat" or "bag-of-words", with `words` words, after a PCA to
    `dimensions`. `settings` are the other keys of a recipe's [encoder] table.
    """

    def __init__(
        self,
        type: str = "fisher",
        *,
        words: int = 64,
        dimensions: int = 32,
        settings: Settings | None = None,
        seed: int = 0,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.type = type
        self.words = words
        self.dimensions = dimensions
        self.settings = settings
        self.seed = seed
        self.threads = threads
        self.progress = progress

    def fit(self, X: Iterable[ArrayLike], y: Any = None) -> Self:
        table = {"type": self.type, "words": self.words, "dimensions": self.dimensions}
        keys = format_assignments({**table, **(self.settings or {})})
        clips = _to_matrices(X)
        self.encoder_ = run_in_thread(
            lambda run: _core.DescriptorEncoder.fit(clips, keys, run), self._get_options()
        )
        self._n_features_out = self.encoder_.size
        return self

    def fit_transform(self, X: Iterable[ArrayLike], y: Any = None) -> NDArray[np.float32]:
        clips = _to_matrices(X)  # X may be a generator, which can be read only once.
        return self.fit(clips).transform(clips)

    def transform(self, X: Iterable[ArrayLike]) -> NDArray[np.float32]:
        check_is_fitted(self)
        clips = _to_matrices(X)
        return run_in_thread(lambda run: self.encoder_.encode(clips, run), self._get_options())


def _to_matrices(clips: Iterable[ArrayLike]) -> list[NDArray[np.float32]]:
    matrices = [np.ascontiguousarray(clip, np.float32) for clip in clips]
    for index, matrix in enumerate(matrices):
        if matrix.ndim != 2:
            raise ValueError(f"X[{index}] has the shape {matrix.shape}, but needs 2 axes")
    return matrices
