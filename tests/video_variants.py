"""Video format variants and invalid videos, derived from a demo clip with ffmpeg."""

import shutil

from tools import run_ffmpeg

LABEL = "wave"
H264 = "-c:v libx264 -preset ultrafast -crf 18"

TRANSCODE_OPTIONS = {
    "large.mp4": f"-vf scale=1280:960 {H264}",
    "odd-width.mkv": "-vf scale=251:189 -c:v ffv1",
    "wide-pixels.mp4": f"-vf scale=160:240,setsar=2 {H264}",
    "60fps.mp4": f"-vf fps=60 {H264}",
    "15fps.mp4": f"-vf fps=15 {H264}",
    "variable-rate.mkv": rf"-vf select=lt(mod(n\,7)\,5) -fps_mode vfr {H264}",
    "late-start.ts": f"-output_ts_offset 500 {H264}",
    "portrait.mp4": f"-vf pad=320:400:0:80 {H264}",
    "cinema.mp4": f"-vf pad=480:240:80:0 {H264}",
    "10-bit.mp4": f"-pix_fmt yuv420p10le {H264}",
    "full-range.mp4": f"-pix_fmt yuvj420p {H264}",
    "grey.mkv": "-pix_fmt gray -c:v ffv1",
    "rgb.avi": "-pix_fmt bgr24 -c:v rawvideo",
    "interlaced.mpg": "-vf fps=50,interlace -flags +ildct+ilme -c:v mpeg2video -q:v 2",
    "hevc.mov": "-c:v libx265 -preset ultrafast -crf 18 -x265-params log-level=none",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1M",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -b:v 1M",
    "mjpeg.avi": "-c:v mjpeg -q:v 3",
    "raw.y4m": "",
    "palette.gif": "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse",
    "latin-1-title.mkv": "-c copy -metadata title=caf\udce9",
    "audio-first.mp4": "-f lavfi -i sine=d=2 -map 1:a -map 0:v -c:v copy",
}

# The filter applied before encoding, and the display matrix (a, b, c, d) that inverts it.
DISPLAY_MATRICES = {
    "flag-90.mp4": ("transpose=cclock", (0, 1, -1, 0)),
    "flag-270.mp4": ("transpose=clock", (0, -1, 1, 0)),
    "flag-180.mp4": ("hflip,vflip", (-1, 0, 0, -1)),
    "flag-mirror.mp4": ("hflip", (-1, 0, 0, 1)),
    "flag-flip.mp4": ("vflip", (1, 0, 0, -1)),
}
SPECIAL_FILE_NAMES = [
    "a b.mp4",
    "café 手.MP4",
    "%d.mp4",
    "concat:x.mp4",
    "-dash.mp4",
    "[1,2]",
    "train",
]
TRUNCATED = ["cut.mp4", "cut.mkv", "cut.avi"]


def write_with_display_matrix(clip, video, video_filter, matrix):
    data = bytearray(run_ffmpeg("-i", clip, "-vf", video_filter, *H264.split(), video).read_bytes())
    start = data.rindex(b"tkhd") + 44
    for offset, value in zip((0, 4, 12, 16), matrix, strict=True):
        data[start + offset : start + offset + 4] = (value << 16).to_bytes(4, signed=True)
    video.write_bytes(data)


def write_with_resolution_change(clip, video):
    first = run_ffmpeg("-i", clip, "-t", 1, *H264.split(), video).read_bytes()
    rest = run_ffmpeg("-ss", 1, "-i", clip, "-s", "640x480", *H264.split(), video).read_bytes()
    video.write_bytes(first + rest)


def write_with_cover_art(clip, video):
    cover = run_ffmpeg("-i", clip, "-frames:v", 1, "-s", "640x640", video.with_suffix(".jpg"))
    streams = ("-map", 0, "-map", 1, "-c", "copy", "-disposition:v:0", "attached_pic")
    run_ffmpeg("-i", cover, "-i", clip, *streams, video)


def write_with_wrong_frame_count(clip, video):
    """It has 40 frames, and its header says 7."""
    run_ffmpeg("-i", clip, "-frames:v", 40, "-r", 25, "-c:v", "mjpeg", "-q:v", 3, video)
    data = bytearray(video.read_bytes())
    for start in (data.index(b"avih") + 24, data.index(b"strh") + 40):
        data[start : start + 4] = (7).to_bytes(4, "little")
    video.write_bytes(data)


def write_image_sequence(clip, directory):
    directory.mkdir()
    run_ffmpeg("-i", clip, "-frames:v", 40, "-q:v", 3, directory / "%d.jpg")


def write_with_corrupt_frames(clip, video):
    data = bytearray(run_ffmpeg("-i", clip, "-c:v", "mjpeg", "-q:v", 3, video).read_bytes())
    for third in (1, 2):
        frame = data.index(b"\xff\xd8\xff", len(data) * third // 3)
        data[frame : frame + 1000] = bytes(1000)
    video.write_bytes(data)


WRITERS = {
    "resized.h264": write_with_resolution_change,
    "cover-art.mp4": write_with_cover_art,
    "miscounted.avi": write_with_wrong_frame_count,
    "images": write_image_sequence,
    "damaged.avi": write_with_corrupt_frames,
}
READABLE = [*TRANSCODE_OPTIONS, *DISPLAY_MATRICES, *WRITERS, *SPECIAL_FILE_NAMES]

# A fragment that each file's error message must contain, besides the file name.
UNREADABLE = dict.fromkeys(TRUNCATED, "--allow-partial") | {
    "empty.mp4": "empty",
    "text.mp4": "video",
    "no-index.mp4": "index",
    "audio.mp4": "no video",
    "huge.mkv": "16384",
    "brief.mp4": "at least",
    "playlist.mp4": "playlist",
}


def write_readable_videos(clip, directory):
    for name, options in TRANSCODE_OPTIONS.items():
        run_ffmpeg("-i", clip, *options.split(), directory / name)
    for name, flag in DISPLAY_MATRICES.items():
        write_with_display_matrix(clip, directory / name, *flag)
    for name, write_video in WRITERS.items():
        write_video(clip, directory / name)
    for name in SPECIAL_FILE_NAMES:
        shutil.copy(clip, directory / name)


def write_unreadable_videos(clip, directory):
    for name in TRUNCATED:
        options = ("-c:v", "mpeg4", "-q:v", 3, "-movflags", "+faststart")
        complete = run_ffmpeg(
            "-stream_loop", 3, "-i", clip, *options, directory / name
        ).read_bytes()
        (directory / name).write_bytes(complete[: len(complete) // 3])
    (directory / "empty.mp4").touch()
    (directory / "text.mp4").write_text("not a video\n" * 100)
    complete = run_ffmpeg("-i", clip, "-c", "copy", directory / "no-index.mp4").read_bytes()
    (directory / "no-index.mp4").write_bytes(complete[: complete.rindex(b"moov") - 4])
    run_ffmpeg("-f", "lavfi", "-i", "sine=d=1", directory / "audio.mp4")
    run_ffmpeg("-f", "lavfi", "-i", "color=s=16400x16:d=1", "-c:v", "ffv1", directory / "huge.mkv")
    run_ffmpeg("-i", clip, "-frames:v", 1, directory / "brief.mp4")
    shutil.copy(clip, directory / "listed.mp4")
    (directory / "playlist.mp4").write_text("ffconcat version 1.0\nfile listed.mp4\n")
