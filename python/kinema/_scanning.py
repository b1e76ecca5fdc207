"""Finding events in long or live video."""

import math
import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kinema import _core
from kinema._clips import (
    Clip,
    Video,
    is_path,
    is_pixels_number_pair,
    list_videos,
    make_checked_video_input,
    make_video_input,
    to_grayscale,
    to_pixel_array,
)
from kinema._errors import InvalidArgumentError, check_batch_errors
from kinema._files import load_model, require_files
from kinema._labels import LabelSet
from kinema._recipes import StrPath
from kinema._results import Event, VideoEvent, convert_event
from kinema._running import Roi, RunOptions, run_in_thread, stream_from_thread

if TYPE_CHECKING:
    from kinema._classifier import ActionClassifier

Model: TypeAlias = "ActionClassifier | StrPath"
FrameStream = Iterable[NDArray[Any]] | Iterable[tuple[NDArray[Any], float]]

# Backpressure: a scan blocks when its events are no longer consumed.
_MAX_QUEUED_EVENTS = 16


def resolve_model(model: Model) -> _core.Model:
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not hasattr(model, "_get_fitted_model"):
        raise TypeError(f"the model is {model!r}, but must be an ActionClassifier or its file")
    return model._get_fitted_model()


def scan(
    model: Model,
    video: Video | FrameStream,
    *,
    smoothing: float = 1,
    reject_unknown: bool = False,
    provisional: bool = False,
    reconnect_for: float = math.inf,
    fps: float | None = None,
    roi: Roi | None = None,
    allow_partial: bool = False,
    threads: int | None = None,
    cache: bool | StrPath = False,
    progress: bool | None = None,
    client: Any = None,
) -> Generator[Event, None, None]:
    """Yields events as they are found. Leaving the loop stops the work.

    `video` is a file, an array of frames, a live source (a camera, a pipe, a network address), or
    any iterable of frames or of `(frame, seconds)`. With `provisional`, an event is also announced
    when it seems to begin, and then either made final or withdrawn.
    """
    core_model = resolve_model(model)
    scan_options = _core.ScanOptions(bool(reject_unknown), smoothing)
    options = RunOptions(
        0, threads, cache, fps, roi, allow_partial, progress=progress, client=client
    )
    source: Any = video
    array_fps = core_model.image_fps if fps is None else fps
    is_live = is_path(source) and _core.is_live(source)
    is_frames = is_pixels_number_pair(source) or hasattr(source, "ndim")
    is_recording = not is_live and (is_path(source) or is_frames or isinstance(source, Clip))
    if client is not None and not is_recording:
        raise InvalidArgumentError(
            "client must be None for a live source or a frame iterator", "client"
        )

    core_events: Generator[_core.Event, None, None]
    if is_recording:
        video_input = (
            make_checked_video_input(source, array_fps)
            if client is None
            else make_video_input(source, array_fps)
        )
        core_events = stream_from_thread(
            lambda run, emit: _core.scan_recording(
                core_model, video_input, scan_options, run, emit
            ),
            options,
            _MAX_QUEUED_EVENTS,
        )
    elif is_live:
        core_events = stream_from_thread(
            lambda run, emit: _core.scan_live(
                core_model, source, reconnect_for, scan_options, run, emit
            ),
            options,
        )
    else:
        core_events = _scan_frames(
            _core.FrameScanner(core_model, scan_options, options.create_run()),
            source,
            array_fps,
        )
    return _convert_events(core_events, LabelSet.from_model(core_model), provisional)


def _convert_events(
    core_events: Generator[_core.Event, None, None], labels: LabelSet, provisional: bool
) -> Generator[Event, None, None]:
    with closing(core_events):
        for event in core_events:
            if provisional or event.status is _core.Status.FINAL:
                yield convert_event(event, labels)


def _scan_frames(
    scanner: _core.FrameScanner, frames: Iterable[Any], fps: float
) -> Generator[_core.Event, None, None]:
    if not fps > 0:
        raise InvalidArgumentError(f"fps is {fps}, but must be more than 0", "fps")
    for index, item in enumerate(frames):
        frame, time = item if is_pixels_number_pair(item) else (item, index / fps)
        yield from scanner.push(_to_grayscale_bytes(frame, f"frame {index}, as a video,"), time)
    yield from scanner.finish()


def _to_grayscale_bytes(frame: Any, name: str) -> NDArray[np.uint8]:
    pixels = to_pixel_array(np.asarray(frame)[np.newaxis], name)[0]
    if pixels.dtype != np.uint8 or pixels.shape[2] > 1:
        intensities = to_grayscale(pixels)
        if not np.abs(intensities).max() <= 2:
            raise ValueError(f"{name} holds floats, which must be from 0 to 1")
        pixels = np.rint(intensities.clip(0, 1) * 255)
    return np.ascontiguousarray(pixels[..., 0], np.uint8)


def scan_all(
    model: Model,
    videos: Iterable[Video] | StrPath,
    *,
    smoothing: float = 1,
    reject_unknown: bool = False,
    fps: float | None = None,
    roi: Roi | None = None,
    allow_partial: bool = False,
    threads: int | None = None,
    cache: bool | StrPath = False,
    progress: bool | None = None,
    client: Any = None,
) -> Generator[VideoEvent, None, None]:
    """Scans many videos in parallel, and yields their events in the order of the videos.

    `videos` is a list, a directory or a manifest. Videos that cannot be read are named in one
    error, once all the others are done.
    """
    core_model = resolve_model(model)
    labels = LabelSet.from_model(core_model)
    scan_options = _core.ScanOptions(bool(reject_unknown), smoothing)
    options = RunOptions(
        0, threads, cache, fps, roi, allow_partial, progress=progress, client=client
    )
    errors = []
    with closing(scan_batch(core_model, videos, scan_options, options)) as scanned:
        for video, _ in scanned:
            if error := video.error:
                errors.append(error)
            for event in video.events:
                yield VideoEvent(video.path, *convert_event(event, labels)[:4])
    check_batch_errors("some videos cannot be scanned", errors, skip_bad_applies=False)


def scan_batch(
    model: _core.Model,
    videos: Any,
    scan_options: _core.ScanOptions,
    options: RunOptions,
    keep_scores: bool = False,
) -> Generator[tuple[_core.ScannedVideo, str], None, None]:
    """Yields the result and the subject of each video, in order."""
    subjects: Iterable[str] = repeat("")
    if is_path(videos) and _core.is_video_list(videos):
        require_files([videos])
        listed = run_in_thread(partial(_core.list_videos, videos), RunOptions())
        videos, subjects = [path for path, _ in listed], [subject for _, subject in listed]
    elif "subject" in getattr(videos, "columns", ()):
        subjects = videos["subject"].fillna("")
    array_fps = model.image_fps if options.fps is None else options.fps
    sources = [
        make_video_input(_unwrap_whole_clip(item), array_fps, f"X[{index}]")
        for index, item in enumerate(list_videos(videos))
    ]

    def scan_videos(run: _core.Run, emit: Callable[[_core.ScannedVideo], None]) -> None:
        _core.scan_batch(model, sources, scan_options, keep_scores, run, emit)

    with closing(stream_from_thread(scan_videos, options)) as scanned:
        yield from zip(scanned, subjects, strict=False)


def _unwrap_whole_clip(item: Any) -> Any:
    """The rows of a data frame are clips, even without the columns `start` and `end`."""
    is_whole = isinstance(item, Clip) and (item.start, item.end, item.fps) == (None, None, None)
    return item.video if is_whole else item
