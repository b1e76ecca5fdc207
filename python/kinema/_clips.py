"""Conversion of the accepted video input types."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinema import _core
from kinema._files import require_files
from kinema._recipes import StrPath
from kinema._running import RunOptions

_TIME_COLUMN_PATTERN = re.compile(r"(start|begin|onset|end|stop|offset)(s|time)?(\W|_|$)")
_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


class Frames(NamedTuple):
    """A video in memory. A plain tuple `(pixels, fps)` is also accepted."""

    pixels: NDArray[Any]
    """(frames, height, width), or (frames, height, width, 3) for RGB; uint8, or floats to 1."""
    fps: float


Video = StrPath | NDArray[Any] | tuple[NDArray[Any], float]


@dataclass(frozen=True, eq=False)
class Clip:
    """A video, or an interval of one in seconds, with an optional external feature vector."""

    video: Video
    start: float | None = None
    end: float | None = None
    _: KW_ONLY
    vector: ArrayLike | None = None
    """Appended to the signature as an extra channel. Its length must be equal for all clips."""
    fps: float | None = None
    """The frame rate of an image directory or a bare array. Overrides the estimator's `fps`."""
    clamp: bool = False
    """Whether an `end` beyond the video's duration is clamped to it instead of raising an error."""


def is_path(video: object) -> bool:
    return isinstance(video, str | os.PathLike)


def is_pixels_number_pair(video: Any) -> bool:
    """Whether `video` is a tuple `(frames, fps)` or `(frame, seconds)`."""
    return isinstance(video, tuple) and len(video) == 2 and np.isscalar(video[1])


def to_pixel_array(video: Any, name: str) -> NDArray[Any]:
    """Returns an array with the axes (frame, row, column, channel), as a view if possible."""
    pixels = np.asarray(video)
    # A last axis of length <= 4 holds colour channels: the array is one image, not a video.
    if pixels.ndim == 3 and pixels.shape[2] > 4:
        pixels = pixels[..., np.newaxis]
    if pixels.ndim != 4 or pixels.shape[3] not in (1, 3):
        description = f"has the shape {pixels.shape}" if pixels.ndim else f"is {video!r}"
        raise ValueError(
            f"{name} {description}, but a video is a path, or an array of the shape "
            "(frames, height, width) or (frames, height, width, 3)"
        )
    if pixels.dtype.kind != "f" and pixels.dtype != np.uint8:
        raise TypeError(f"{name} is of {pixels.dtype}, but must be uint8, or floats from 0 to 1")
    is_supported = pixels.dtype in (np.uint8, np.float32, np.float64) and pixels.flags.aligned
    return pixels if is_supported else pixels.astype(np.float32)


def to_grayscale(pixels: NDArray[Any]) -> NDArray[np.float32]:
    """Returns BT.601 luma in [0, 1], as the decoder does. Keeps the last axis, with length 1."""
    if pixels.shape[-1] == 3:
        intensities = np.einsum("...c,c", pixels, _LUMA_WEIGHTS)[..., np.newaxis]
    else:
        intensities = pixels
    if pixels.dtype == np.uint8:
        intensities = intensities / np.float32(255)
    return np.ascontiguousarray(intensities, np.float32)


def make_video_input(video: Any, fps: float | None, name: str = "the video") -> _core.VideoInput:
    if is_path(video):
        return _core.VideoInput(video)
    if isinstance(video, Clip):
        raise TypeError(f"{name} is a Clip, but here it must be a whole video: a path or frames")
    if isinstance(video, list) and len(video) == 2 and np.isscalar(video[1]):
        video = tuple(video)
    pixels, fps = video if is_pixels_number_pair(video) else (video, fps)
    return _core.VideoInput(name, to_pixel_array(pixels, name), 25 if fps is None else fps)


def make_checked_video_input(video: Any, fps: float | None) -> _core.VideoInput:
    if is_path(video):
        require_files([video])
    return make_video_input(video, fps)


def list_videos(videos: Any) -> list[Any]:
    """Returns the items of a list, array, column, or table with `path`, `start` and `end`."""
    videos = getattr(videos, "clips", videos)  # A Dataset.
    if is_path(videos) or is_pixels_number_pair(videos) or not isinstance(videos, Iterable):
        raise TypeError("expected a list of videos; for a single one, write [video]")
    if hasattr(videos, "columns"):
        return _read_table_clips(videos)
    if isinstance(videos, np.ndarray) and videos.shape[1:] == (1,):
        videos = videos[:, 0]
    return list(videos)


def _read_table_clips(table: Any) -> list[Clip]:
    columns = {str(name).strip().lower(): name for name in table.columns}
    if "path" not in columns and len(columns) != 1:
        raise ValueError(f"a table of videos needs the column 'path', and this has {list(columns)}")
    paths = table[columns.get("path", table.columns[0])]
    # Ignoring misnamed time columns would make each row refer to its entire video.
    misnamed = [
        name for name in columns.keys() - {"start", "end"} if _TIME_COLUMN_PATTERN.match(name)
    ]
    if misnamed and not {"start", "end"} <= columns.keys():
        raise ValueError(f"name the columns of times 'start' and 'end', or drop {sorted(misnamed)}")

    def read_time_column(name: str) -> list[float | None]:
        if name not in columns:
            return [None] * len(paths)
        try:
            values = np.asarray(table[columns[name]], float)
        except ValueError as error:
            raise ValueError(f"the column '{name}' must hold seconds: {error}") from None
        return [None if math.isnan(value) else value for value in values]

    return [
        Clip(*row)
        for row in zip(paths, read_time_column("start"), read_time_column("end"), strict=True)
    ]


def read_clips(videos: Any, options: RunOptions, must_exist: bool) -> list[_core.Clip]:
    """Arrays are not copied. Intervals of one array share a video input, as those of a file do."""
    clips = [item if isinstance(item, Clip) else Clip(item) for item in list_videos(videos)]
    if not clips:
        raise ValueError("there are no videos")
    if must_exist and options.client is None:  # Workers may have other file systems.
        require_files(clip.video for clip in clips if isinstance(clip.video, str | os.PathLike))
    video_inputs: dict[object, _core.VideoInput] = {}
    fps_by_path: dict[object, float | None] = {}
    core_clips = []
    for index, clip in enumerate(clips):
        video: Any = clip.video
        fps = options.fps if clip.fps is None else clip.fps
        if is_path(video) and fps_by_path.setdefault(os.fspath(video), fps) != fps:
            raise ValueError(f"{os.fspath(video)} is given twice, with different fps")
        key = (id(video[0]), video[1]) if is_pixels_number_pair(video) else (id(video), fps)
        if key not in video_inputs:
            video_inputs[key] = (
                _core.VideoInput(video, clip.fps)
                if is_path(video)
                else make_video_input(video, fps, f"X[{index}]")
            )
        core_clips.append(_core.Clip(video_inputs[key], _get_interval(clip), _get_vector(clip)))
    return core_clips


def _get_interval(clip: Clip) -> tuple[float, float, bool] | None:
    if clip.end is not None:
        return (float(clip.start or 0), float(clip.end), bool(clip.clamp or clip.end == math.inf))
    return None if clip.start is None else (float(clip.start), math.inf, True)


def _get_vector(clip: Clip) -> list[float]:
    vector = np.asarray([] if clip.vector is None else clip.vector, float)
    if vector.ndim != 1:
        raise ValueError(f"a clip's vector has the shape {vector.shape}, but must have one axis")
    return list(vector.tolist())


def convert_clip(clip: _core.Clip) -> Clip:
    start, end, clamp = clip.interval or (None, None, False)
    return Clip(
        clip.path, start, None if end == math.inf else end, fps=clip.image_rate, clamp=clamp
    )
