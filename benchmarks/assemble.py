"""Joins real clips into long recordings whose annotations are therefore known."""

import csv
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

FRAME_RATE = 25

Size = tuple[int, int]
Row = dict[str, str]


@dataclass(frozen=True)
class SourceClip:
    path: Path
    label: str
    group: str
    # If set, only this many seconds from the clip's start are used.
    seconds: float | None = None
    # The first frame is repeated for this many seconds before the clip plays.
    freeze_seconds: float = 0


def decode_frames(clip: SourceClip, size: Size) -> bytes:
    """Raw frames, so that their number is known exactly."""
    filters = f"fps={FRAME_RATE},scale={size[0]}:{size[1]}"
    filters += f",tpad=start_mode=clone:start_duration={clip.freeze_seconds}"
    limit = ["-t", str(clip.freeze_seconds + clip.seconds)] if clip.seconds else []
    command = ["ffmpeg", "-v", "error", "-nostdin", "-threads", "1", "-i", str(clip.path), *limit]
    command += ["-vf", filters, "-pix_fmt", "yuv420p", "-f", "rawvideo", "-"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def assemble_recording(
    source_clips: list[SourceClip], size: Size, video: Path, group: str
) -> list[Row]:
    """Writes `video`, unless it is there, and returns a manifest's row for each piece."""
    list_path = video.with_suffix(".csv")
    if not list_path.exists():
        command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "yuv420p"]
        command += ["-s", f"{size[0]}x{size[1]}", "-r", str(FRAME_RATE), "-i", "-"]
        command += [
            "-c:v",
            "libx264",
            "-preset",
            "superfast",
            "-crf",
            "20",
            "-threads",
            "1",
            str(video),
        ]
        rows, time = [], 0.0
        with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
            assert encoder.stdin
            for clip in source_clips:
                start = time + clip.freeze_seconds
                time += encoder.stdin.write(decode_frames(clip, size)) / (
                    size[0] * size[1] * 1.5 * FRAME_RATE
                )
                times = {"start": f"{start:.2f}", "end": f"{time:.2f}"}
                rows.append({"path": str(video), "label": clip.label, "group": group, **times})
        if encoder.returncode != 0:
            raise RuntimeError(f"ffmpeg could not write {video}")
        write_manifest(list_path, rows)
    with list_path.open() as file:
        return list(csv.DictReader(file))


def shuffle_clips(source_clips: list[SourceClip], random: Random) -> list[SourceClip]:
    """Neighbours have different labels, since two clips of one action would be one event."""
    order: list[SourceClip] = []
    for clip in random.sample(source_clips, len(source_clips)):
        labels = [None, *(other.label for other in order), None]
        positions = [
            index for index in range(len(order) + 1) if clip.label not in labels[index : index + 2]
        ]
        order.insert(random.choice(positions or [0]), clip)
    return order


def write_manifest(path: Path, rows: list[Row]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_clip_manifest(path: Path, source_clips: list[SourceClip]) -> Path:
    return write_manifest(
        path,
        [
            {"path": str(item.path), "label": item.label, "group": item.group}
            for item in source_clips
        ],
    )
