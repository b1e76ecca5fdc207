"""Each stage of the pipeline alone, on arrays.

Keyword arguments that are not named here are the keys of the stage's table in a recipe.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinema import _core
from kinema._clips import (
    Clip,
    Frames,
    Video,
    is_pixels_number_pair,
    make_checked_video_input,
    read_clips,
    to_grayscale,
    to_pixel_array,
)
from kinema._recipes import Settings, StrPath, format_assignments, read_recipe
from kinema._running import RunOptions, run_in_thread

__all__ = [
    "Descriptors",
    "Filter",
    "describe",
    "descriptors",
    "flow",
    "frames",
    "motion_energy",
    "salient_points",
    "temporal_filter",
]

Pixels = Frames | NDArray[Any]

_POINT_DTYPE = np.dtype(
    [("frame", int), *((key, float) for key in ("x", "y", "sigma", "tau", "strength"))]
)

# The base recipe of `describe`: motion-gated grid sampling.
_SINGLE_CHANNEL_RECIPE = """
flow = { iterations = 6, levels = 4 }
sampler.grid = { stride = 8, scales = 2 }
"""


class Filter(NamedTuple):
    """Two filters in quadrature, with a tap for each lag from 0."""

    even: ArrayLike
    odd: ArrayLike
    peak: int
    """The lag at which the impulse response is strongest."""


@dataclass(frozen=True, eq=False)
class Descriptors:
    """Descriptors and their locations. `np.asarray` returns `values`."""

    values: NDArray[np.float32]
    """A row for each window."""
    sites: NDArray[np.float32]
    """Per window: time in seconds, x and y as fractions of the frame size, and pyramid level."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)


def frames(video: Video | Clip, *, area: int = 160 * 120, fps: float | None = None) -> Frames:
    """A video as displayed, in grey levels from 0 to 1, with about `area` pixels a frame.

    An `area` of 0 keeps its size, and no `fps` keeps its rate. Image directories, and frames
    without a rate, are taken to be at `fps`, or at 25 a second.
    """
    options = RunOptions()
    item = video if isinstance(video, Clip) else Clip(video)
    (clip,) = read_clips([replace(item, fps=item.fps or fps)], options, must_exist=True)
    return Frames(*run_in_thread(lambda run: _core.read_frames(clip, area, fps or 0, run), options))


def flow(frames: Pixels, **keys: Any) -> NDArray[np.float32]:
    """(frames - 1, height, width, 2): each pixel's displacement right and down, in pixels."""
    volume = _to_grayscale_volume(frames)
    return run_in_thread(
        lambda run: _core.compute_optical_flow(volume, format_assignments(keys), run), RunOptions()
    )


def temporal_filter(name: str = "sinc", tau: float = 2, skew: float = 2 / 3) -> Filter:
    """One of the salient sampler's filters, at a scale of `tau` frames."""
    taps = _core.make_temporal_filter(
        format_assignments({"filter": name, "tau": tau, "skew": skew})
    )
    return Filter(np.array(taps.even), np.array(taps.odd), taps.peak)


def motion_energy(frames: Pixels, filter: Filter | str = "sinc") -> NDArray[np.float32]:
    """The sum of both filters' squared responses, aligned with the frames."""
    even, odd, peak = temporal_filter(filter) if isinstance(filter, str) else filter
    taps = _core.FilterTaps(np.asarray(even, float).tolist(), np.asarray(odd, float).tolist(), peak)
    volume = _to_grayscale_volume(frames)
    return run_in_thread(lambda run: _core.compute_motion_energy(volume, taps, run), RunOptions())


def salient_points(frames: Pixels, **keys: Any) -> NDArray[np.void]:
    """Records of `frame`, `x`, `y`, `sigma`, `tau` and `strength`, in pixels and frames."""
    volume = _to_grayscale_volume(frames)
    points = run_in_thread(
        lambda run: _core.detect_salient_points(volume, format_assignments(keys), run), RunOptions()
    )
    return np.array(points, _POINT_DTYPE)


def descriptors(
    video: Video, recipe: StrPath = "default", settings: Settings | None = None
) -> dict[str, Descriptors]:
    """Returns the descriptors of each recipe channel, as `kinema extract` writes them."""
    return _compute_descriptors(video, read_recipe(recipe, settings), None)


def describe(
    video: Video,
    primitive: str | ArrayLike | None = None,
    *,
    settings: Settings | None = None,
    **keys: Any,
) -> Descriptors:
    """One channel's descriptors. `settings` change the other tables, such as `sampler.grid`.

    A `primitive` of your own is an array (frames, height, width) or (frames, height, width, 2),
    with an entry for each frame of `video`, or for each but the last. A basis of your own, for
    `space` or `time`, is an array with a row for each function.
    """
    field = None
    if isinstance(primitive, str):
        keys["primitive"] = primitive
    elif primitive is not None:
        field = np.ascontiguousarray(primitive, np.float32)
        if field.ndim not in (3, 4):
            raise ValueError(f"the primitive has the shape {field.shape}, but needs 3 or 4 axes")
        if field.ndim == 3:
            field = field[..., np.newaxis]
        keys["primitive"] = "gradient-3d" if field.shape[3] == 3 else "gradient"
    recipe = read_recipe(_SINGLE_CHANNEL_RECIPE, {"channel.own": keys, **(settings or {})})
    return _compute_descriptors(video, recipe, field)["own"]


def _compute_descriptors(
    video: Video, recipe: _core.Recipe, primitive: NDArray[np.float32] | None
) -> dict[str, Descriptors]:
    options = RunOptions()
    video_input = make_checked_video_input(video, options.fps)
    channels = run_in_thread(
        lambda run: _core.describe_video(video_input, recipe, primitive, run), options
    )
    return {name: Descriptors(values, sites) for name, values, sites in channels}


def _to_grayscale_volume(frames: Pixels) -> NDArray[np.float32]:
    return to_grayscale(
        to_pixel_array(frames[0] if is_pixels_number_pair(frames) else frames, "the video")
    )
