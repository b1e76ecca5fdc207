"""Base classes of the estimators."""

import copy
import dataclasses
from typing import Any, Self

from sklearn.base import BaseEstimator

from kinema._recipes import Settings
from kinema._running import RunOptions


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Its `set_params` also takes recipe keys, so that a grid can be searched over them."""

    settings: Settings | None

    def set_params(self, **params: Any) -> Self:
        """A recipe's key is written `encoder.words` or `recipe__encoder__words`."""
        keys = [name for name in params if "." in name or name.startswith("recipe__")]
        changes = {key.removeprefix("recipe__").replace("__", "."): params.pop(key) for key in keys}
        super().set_params(**params)
        if changes:
            self.settings = {**(self.settings or {}), **changes}
        return self

    def _get_options(self) -> RunOptions:
        names = [field.name for field in dataclasses.fields(RunOptions)]
        return RunOptions(**{name: getattr(self, name) for name in names if hasattr(self, name)})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class VideoEstimator(Estimator):
    """Its `client` is a connection: clones share it, and pickles omit it."""

    client: Any

    def __sklearn_clone__(self) -> Self:
        # A copy is made through __getstate__, so has no client.
        clone: Self = BaseEstimator.__sklearn_clone__(copy.copy(self))
        clone.client = self.client
        return clone

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "client": None}
