"""What a model of annotated recordings sees of a video."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kinema import _core
from kinema._clips import Video, list_videos, make_checked_video_input
from kinema._errors import InvalidArgumentError
from kinema._recipes import Settings, StrPath, read_recipe
from kinema._running import Roi, RunOptions, run_in_thread
from kinema._scanning import Model, resolve_model

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """The features of each time step of one video. They depend on no label."""

    start: NDArray[np.float64]
    """The start of each step, in seconds."""
    end: NDArray[np.float64]
    sources: dict[str, NDArray[np.float32]]
    """For each feature source, an array with a row per step."""

    def to_frame(self) -> "pandas.DataFrame":
        """Returns the columns `start` and `end`, then `SOURCE_0`, `SOURCE_1` and so on."""
        import pandas

        frames = [pandas.DataFrame({"start": self.start, "end": self.end})]
        for name, values in self.sources.items():
            frames.append(pandas.DataFrame(values).add_prefix(f"{name}_"))
        return pandas.concat(frames, axis=1)


def feature_tables(
    videos: Iterable[Video],
    model: "Model | None" = None,
    *,
    recipe: StrPath = "default",
    settings: Settings | None = None,
    seed: int = 0,
    fps: float | None = None,
    roi: Roi | None = None,
    allow_partial: bool = False,
    threads: int | None = None,
    cache: bool | StrPath = True,
    progress: bool | None = None,
) -> list[FeatureTable]:
    """Returns the feature table of each video, from the cache where it can.

    The feature sources are those of `model`, or else are fitted on a sample of `videos`.
    """
    if model is not None and (recipe != "default" or settings):
        raise InvalidArgumentError("a model has its own recipe and settings", "recipe")
    inputs = [make_checked_video_input(video, fps) for video in list_videos(videos)]
    core_model = None if model is None else resolve_model(model)
    core_recipe = read_recipe(recipe, settings)

    def extract_tables(run: _core.Run) -> list[_core.FeatureTable]:
        if core_model is None:
            extractor = _core.FeatureExtractor.fit(inputs, core_recipe, run)
        else:
            extractor = _core.FeatureExtractor.from_model(core_model)
        return [extractor.extract(video, run) for video in inputs]

    options = RunOptions(seed, threads, cache, fps, roi, allow_partial, progress=progress)
    return [
        FeatureTable(np.array(table.starts), np.array(table.ends), dict(table.move_sources()))
        for table in run_in_thread(extract_tables, options)
    ]
