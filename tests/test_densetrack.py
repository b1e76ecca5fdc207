"""`extract --format densetrack`, on a patch whose motion is known."""

import io

import numpy as np
import pytest
from tools import run_ffmpeg, run_kinema

FRAMES = 40


@pytest.fixture(scope="module")
def sliding_patch(tmp_path_factory):
    """A textured square of 64 pixels moves right by 2 pixels a frame, from (40, 80), at 30 fps."""
    texture = "nullsrc=s=64x64:r=30,geq='128+50*sin(X/3+Y/7)+50*sin(Y/3-X/5)':128:128"
    return run_ffmpeg(
        *("-f", "lavfi", "-i", "color=gray:s=320x240:r=30", "-f", "lavfi", "-i", texture),
        *("-filter_complex", "overlay=x='40+2*n':y=80", "-frames:v", FRAMES, "-crf", 10),
        tmp_path_factory.mktemp("patch") / "patch.mp4",
    )


def extract_tracks(video, *options):
    text = run_kinema("extract", video, "--format", "densetrack", *options).stdout
    return np.loadtxt(io.StringIO(text), delimiter="\t")


def test_columns_match_densetrack_format(sliding_patch):
    tracks = extract_tracks(sliding_patch)
    assert tracks.shape[1] == 436
    frame, x, y, deviation_x, deviation_y, length, scale = tracks[:, :7].T
    assert (frame.min(), frame.max()) == (15, FRAMES - 1)
    assert np.all(np.diff(frame) >= 0)
    assert np.allclose(2 * np.log2(scale), np.round(2 * np.log2(scale)), atol=0.01)
    assert np.allclose(tracks[:, 7:10].T, [x / 320, y / 240, (frame - 7.5) / FRAMES], atol=1e-3)

    on_patch = (np.abs(x - 72 - 2 * (frame - 7.5)) < 20) & (np.abs(y - 112) < 20)
    assert len(set(scale[on_patch])) > 2
    assert np.allclose(length[on_patch], 30, atol=3)
    assert np.allclose(deviation_x[on_patch], 2 * np.arange(16).std(), atol=1)
    assert deviation_y[on_patch].max() < 1
    assert np.allclose(tracks[on_patch, 10:40], [1 / 15, 0] * 15, atol=0.02)

    hog = tracks[on_patch, 40:136].reshape(-1, 3, 32)
    assert np.allclose(np.linalg.norm(hog, axis=2), 1, atol=1e-3)
    hof = tracks[on_patch & (scale == 1), 136:244].reshape(-1, 9)
    assert np.all(hof.argmax(axis=1) == 0)  # Rightward.


def test_cells_are_in_column_major_order(sliding_patch):
    tracks = extract_tracks(sliding_patch, "--set", "sampler.tracks.scales=1")
    frame, x, y = tracks[:, :3].T
    top_edge = (np.abs(x - 72 - 2 * (frame - 7.5)) < 12) & (np.abs(y - 80) < 4)
    energy = (tracks[top_edge, 40:72].reshape(-1, 2, 2, 8) ** 2).sum(axis=(0, 3))
    assert np.all(energy[:, 1] > 2 * energy[:, 0])


def test_densetrack_options_have_equivalents(sliding_patch):
    changes = ["sampler.tracks.length=9", "channel.hog.space=1", "channel.hog.time=1"]
    tracks = extract_tracks(
        sliding_patch,
        *("--first-frame", 10, "--last-frame", 30),
        *[argument for change in changes for argument in ("--set", change)],
    )
    assert tracks.shape[1] == 10 + 18 + 8 + 108 + 96 + 96
    assert (tracks[:, 0].min(), tracks[:, 0].max()) == (19, 30)
