"""`kinema render`. Its inputs here are grey, so whatever has colour in the output was drawn."""

import os
import subprocess

import av
import numpy as np
import pytest
from tools import (
    PROGRAM,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

SMALL = ("--size", 240)
ENCODE = ("-crf", 15, "-preset", "veryfast", "-pix_fmt", "yuv420p")


def read_frames(path):
    with av.open(str(path)) as video:
        return np.stack([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])


def render_frames(video, output, *options):
    run_kinema("render", video, "-o", output, *options)
    return read_frames(output)


def compute_chroma(frames):
    spread = np.ptp(frames, axis=-1).astype(float)
    return np.where(spread > 30, spread, 0)


def compute_centroid(weights):
    """Returns the weighted centroid as fractions of the width and the height."""
    rows, columns = (np.indices(weights.shape).T + 0.5).T
    x, y = np.average(columns, weights=weights), np.average(rows, weights=weights)
    return np.array([x / weights.shape[1], y / weights.shape[0]])


@pytest.fixture(scope="module")
def moving_patch(tmp_path_factory):
    """A small chequered patch that moves right from 3 to 4.2 s, and is otherwise static."""
    patch = "color=s=32x32:r=25:d=6,format=gray,geq='lum=255*mod(floor(X/8)+floor(Y/8),2)'"
    return run_ffmpeg(
        *("-f", "lavfi", "-i", "color=gray:s=320x240:r=25:d=6", "-f", "lavfi", "-i", patch),
        *("-filter_complex", "overlay=x='160+50*clip(t-3,0,1.2)':y=52", *ENCODE, "-g", 25),
        tmp_path_factory.mktemp("glide") / "glide.mp4",
    )


def assert_overlay_on_patch(frames, start=0):
    """Asserts that the overlay is drawn only near the motion interval, centred on the patch."""
    drawn = compute_chroma(frames)
    times = start + np.arange(len(frames)) / 25
    assert not drawn[(times < 2.6) | (times > 4.9)].any()
    during = drawn[(times > 3.3) & (times < 3.9)].sum(axis=0)
    assert compute_centroid(during) == pytest.approx([(176 + 30) / 320, 68 / 240], abs=0.04)


@pytest.mark.parametrize("overlay", ["energy", "points", "flow", "tracks"])
def test_overlay_matches_motion_position_and_time(moving_patch, tmp_path, overlay):
    frames = render_frames(
        moving_patch, tmp_path / "out.mp4", "--show", overlay, "--set", "video.area=19200", *SMALL
    )
    assert_overlay_on_patch(frames)


def test_defaults_upscale_small_video_and_show_points(moving_patch, tmp_path):
    reported = run_kinema_json("render", moving_patch, "-o", tmp_path / "out.mp4", "--end", 0.4)
    assert (reported["shown"], reported["width"], reported["height"]) == (
        ["energy", "points"],
        640,
        480,
    )


@pytest.mark.parametrize("form", ["turned", "wide pixels", "odd size", "variable rate", "late"])
def test_overlays_use_display_geometry(moving_patch, tmp_path, form):
    options = {
        "turned": ("-vf", "transpose=clock"),
        "wide pixels": ("-vf", "scale=160:240"),
        "odd size": ("-vf", "scale=333:249", "-pix_fmt", "yuv444p"),
        "variable rate": ("-vf", "select='gt(t,2.5)+not(mod(n,5))'", "-fps_mode", "vfr"),
        "late": ("-output_ts_offset", 100),
    }[form]
    video = run_ffmpeg("-i", moving_patch, *ENCODE, *options, tmp_path / "in.mkv")
    if form == "turned":
        video = run_ffmpeg("-i", video, "-c", "copy", tmp_path / "flat.mp4")
        try:
            video = run_ffmpeg(
                "-display_rotation", 90, "-i", video, "-c", "copy", tmp_path / "in.mp4"
            )
        except subprocess.CalledProcessError:  # Before FFmpeg 6.
            flag = ("-metadata:s:v", "rotate=90")
            video = run_ffmpeg("-i", video, "-c", "copy", *flag, tmp_path / "in.mp4")
    frames = render_frames(
        video, tmp_path / "out.mp4", "--show", "energy,flow", "--rate", 25, *SMALL
    )
    assert frames.shape[1:] == (180, 240, 3)
    assert_overlay_on_patch(frames)
    darkness = frames[round(5.5 * 25), :, :, 0] < 60
    darkness[120:] = False  # The clock.
    assert compute_centroid(darkness) == pytest.approx([(176 + 60) / 320, 68 / 240], abs=0.02)


def test_roi_and_interval_restrict_overlay(moving_patch, tmp_path):
    range_options = ("--roi", "130,20,160,120", "--start", "0:03.2", "--end", 5.2)
    frames = render_frames(
        moving_patch, tmp_path / "out.mp4", "--show", "energy,flow", *range_options, *SMALL
    )
    assert len(frames) == 50
    assert_overlay_on_patch(frames, start=3.2)
    assert frames[0, 150, 40, 0] == pytest.approx(frames[0, 95, 110, 0] / 2, abs=4)


@pytest.mark.parametrize("detector", ["sinc", "gabor", "poisson"])
def test_filter_delay_is_compensated(tmp_path, detector):
    spot = "color=gray:s=160x120:r=25:d=3,drawbox=40:40:8:8:white:fill:enable='eq(n,40)'"
    video = run_ffmpeg("-f", "lavfi", "-i", spot, *ENCODE, tmp_path / "flash.mp4")
    for overlay in ("energy", "points"):
        choice = ("--show", overlay, "--set", f"sampler.salient.filter={detector}")
        drawn = compute_chroma(render_frames(video, tmp_path / "out.mp4", *choice, *SMALL)).sum(
            axis=(1, 2)
        )
        middle = np.average(range(len(drawn)), weights=drawn)
        # Exposure brightens a rising energy at once, so its peak is where the fading starts.
        fading = np.flatnonzero(drawn > 0.95 * drawn.max())[-1]
        assert (fading if overlay == "energy" else middle) == pytest.approx(40, abs=2), overlay


@pytest.mark.parametrize("extension", ["mp4", "gif", "webm"])
def test_output_matches_summary_and_is_thread_independent(demo, tmp_path, extension):
    options = (demo.get_test_clip("wave"), "--model", demo.model, "--end", 1.2, *SMALL)
    item, many = tmp_path / f"one.{extension}", tmp_path / f"many.{extension}"
    reported = run_kinema_json("render", *options, "-o", item, "--threads", 1)
    run_kinema("render", *options, "-o", many)
    assert item.read_bytes() == many.read_bytes()
    assert reported["shown"] == ["evidence", "labels"]
    assert read_frames(item).shape == (reported["frames"], reported["height"], reported["width"], 3)
    assert reported["frames"] / reported["rate"] == pytest.approx(1.2, abs=0.05)


def test_evidence_is_localized_on_matching_actor(demo, tmp_path):
    video = run_ffmpeg(
        *("-i", demo.get_test_clip("wave"), "-i", demo.get_test_clip("squat")),
        *("-filter_complex", "hstack=shortest=1,hue=s=0", *ENCODE, tmp_path / "two.mp4"),
    )
    for label, side in (("wave", 0), ("squat", 1)):
        frames = render_frames(video, tmp_path / "out.mp4", "--model", demo.model, "--label", label)
        halves = [half.sum() for half in np.split(compute_chroma(frames[:, 32:]), 2, axis=2)]
        assert halves[side] > 0.85 * sum(halves), label


def test_labels_and_evidence_match_scan_events(demo, annotated_video, tmp_path):
    video = run_ffmpeg(
        "-i", annotated_video.video, "-vf", "hue=s=0", *ENCODE, tmp_path / "grey.mp4"
    )
    drawn = compute_chroma(
        render_frames(video, tmp_path / "out.mp4", "--model", demo.model, *SMALL)
    )
    caption, image = drawn[:, :27, :30].any(axis=(1, 2)), drawn[:, 48:165].any(axis=(1, 2))
    expected = np.zeros(len(drawn), bool)
    for line in run_kinema("scan", demo.model, video).stdout.splitlines()[1:]:
        start, end = (round(25 * float(time)) for time in line.split(",")[:2])
        expected[start:end] = True
        assert image[start:end].mean() > 0.5
    assert 100 < expected.sum() < 250
    assert np.array_equal(caption, expected)
    assert not image[~expected].any()


def test_nonlinear_model_shows_only_labels(small_manifest_rows, demo, tmp_path):
    rows = [row | {"label": f"взмах\U000e1234 {row['label']}"} for row in small_manifest_rows]
    model, output = tmp_path / "kernel.kinema", tmp_path / "out.mp4"
    kernel = ("--set", "classifier.type=kernel-svm")
    run_kinema("train", write_manifest(tmp_path / "few.csv", rows), "-o", model, *kernel)
    command = ("render", demo.get_test_clip("wave"), "-o", output, "--model", model, *SMALL)
    assert "not linear" in run_expecting_error(*command, "--show", "evidence")
    assert not output.exists()
    result = run_kinema(*command)
    assert "not linear" in result.stderr
    assert 'no installed font has all the characters of "взмах' in result.stderr
    assert result.stdout.endswith("showing labels\n")


def test_errors_report_cause_and_leave_no_file(moving_patch, demo, tmp_path):
    output, model = tmp_path / "out.mp4", ("--model", demo.model)
    for options, expected_fragment in [
        (("--show", "labels"), "needs a model"),
        ((*model, "--label", "fly"), "no class 'fly'"),
        ((*model, "--set", "video.rate=5"), "cannot be changed"),
        (("--set", "sampler.salient.filtre=sinc"), "filtre"),
        (("--start", 7), "ends before 7 s"),
        (("--roi", "300,0,100,100"), "must lie within"),
    ]:
        assert expected_fragment in run_expecting_error(
            "render", moving_patch, "-o", output, *options
        )
    assert "must end in" in run_expecting_error("render", moving_patch, "-o", tmp_path / "out.png")
    assert "overwrite" in run_expecting_error("render", moving_patch, "-o", moving_patch)
    for options in (("--show", "dots"), ("--size", "9x9"), ("--start", 2, "--end", 1)):
        run_kinema("render", moving_patch, "-o", output, *options, status=2)
    assert not list(tmp_path.iterdir())


def test_rejects_long_gif_before_rendering(tmp_path):
    video = run_ffmpeg("-f", "lavfi", "-i", "color=s=32x32:r=1:d=4000", tmp_path / "long.mp4")
    assert "at most 3000 frames" in run_expecting_error("render", video, "-o", tmp_path / "out.gif")


def test_memory_does_not_grow_with_length(demo, tmp_path):
    def measure_peak_memory(loops):
        video = tmp_path / f"{loops}.mp4"
        run_ffmpeg("-stream_loop", loops, "-i", demo.get_test_clip("wave"), "-c", "copy", video)
        options = ("--model", demo.model, "--show", "energy,points,flow,labels,evidence")
        command = (PROGRAM, "render", video, "-o", tmp_path / "out.mp4", "--size", "96", "-q")
        process = subprocess.Popen([*command, *options, "--threads", "1", "--rate", "5"])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return usage.ru_maxrss

    assert measure_peak_memory(15) < 1.1 * measure_peak_memory(3)
