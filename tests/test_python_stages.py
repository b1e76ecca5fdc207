"""Each stage alone, against closed forms, SciPy and the whole pipeline."""

import pickle

import numpy as np
import pytest
from python_tools import decode_frames
from scipy import ndimage
from tools import run_kinema

import kinema
from kinema import stages


@pytest.fixture(scope="module")
def video(demo):
    return stages.frames(demo.get_test_clip("wave"))


def test_frames_match_ffmpeg(demo, video):
    clip = demo.get_test_clip("wave")
    pixels, fps = stages.frames(clip, area=0)
    assert fps == 25
    np.testing.assert_allclose(pixels * 255, decode_frames(clip), atol=1)
    assert video.pixels.shape == (len(pixels), 120, 160)
    np.testing.assert_array_equal(stages.frames(clip, fps=12.5).pixels[:9], video.pixels[:18:2])


def test_interval_equals_slice_of_full_video(annotated_video):
    complete = stages.frames(annotated_video.video, area=1200).pixels
    part = stages.frames(kinema.Clip(annotated_video.video, 9.2, 10), area=1200).pixels
    np.testing.assert_array_equal(part, complete[230:250])
    with pytest.raises(ValueError, match="past the end"):
        stages.frames(kinema.Clip(annotated_video.video, 11, 14))


@pytest.mark.parametrize("method", ["horn-schunck", "dis", "farneback"])
def test_flow_recovers_translation_at_odd_size(method):
    texture = ndimage.gaussian_filter(np.random.default_rng(0).random((61, 83)), 2, mode="wrap")
    texture = (texture - texture.min()) / np.ptp(texture)
    frames = np.array([np.roll(texture, (-t, 2 * t), (0, 1)) for t in range(15)])
    flow = stages.flow(frames, method=method, levels=3)
    assert flow.shape == (14, 61, 83, 2)
    np.testing.assert_allclose(np.median(flow, axis=(1, 2)), [[2, -1]] * 14, atol=0.2)


@pytest.mark.parametrize("taps", [stages.temporal_filter("gabor", 3), ([1, -1], [0, 0], 1)])
def test_motion_energy_is_sum_of_squared_convolutions(taps):
    frames = np.random.default_rng(0).random((30, 17, 19))
    even, odd, peak = taps
    origin = peak - len(even) // 2
    expected = sum(
        ndimage.convolve1d(frames, half, axis=0, mode="nearest", origin=origin) ** 2
        for half in (even, odd)
    )
    np.testing.assert_allclose(stages.motion_energy(frames, taps), expected, atol=1e-5)


@pytest.mark.parametrize("keys", [{}, {"filter": "gabor", "memory": 0}])
def test_strongest_salient_point_is_at_impulse(keys):
    t, y, x = np.ogrid[:40, :61, :83]
    flash = np.exp(-((t - 20) ** 2) / 2 - ((y - 25) ** 2 + (x - 50) ** 2) / 18)
    points = stages.salient_points(flash, **keys)
    best = points[points["strength"].argmax()]
    assert (best["frame"], best["x"], best["y"]) == pytest.approx((20, 50.5, 25.5), abs=2)


def test_descriptors_match_command(demo, tmp_path):
    run_kinema("extract", demo.get_test_clip("wave"), "-o", tmp_path / "a.npz", "--recipe", "fast")
    written = np.load(tmp_path / "a.npz")
    channels = stages.descriptors(demo.get_test_clip("wave"), "fast")
    assert len(channels) > 1
    for name, actual in channels.items():
        np.testing.assert_array_equal(actual, written[f"{name}/descriptors"])
        np.testing.assert_array_equal(actual.sites, written[f"{name}/sites"])


def test_custom_primitive_and_basis_match_built_in(video):
    pixels = np.uint8(video.pixels * 255)
    built_in = stages.describe(pixels, "motion", separation="rectified", space=2, time=2)
    flow = stages.flow(pixels, iterations=6, levels=4)
    given = stages.describe(pixels, flow, separation="rectified", space=np.eye(2), time=np.eye(2))
    assert len(built_in.values) > 100
    np.testing.assert_array_equal(given.sites, built_in.sites)
    np.testing.assert_allclose(given, built_in, atol=2e-3)


def test_primitive_accepts_any_size_and_one_to_three_components(video):
    count = len(video.pixels)
    slower = {"video.rate": 10}
    flat = stages.describe(video, np.ones((count, 1, 1)), space=1, settings=slower).values
    np.testing.assert_allclose(flat, [[1, 0]] * len(flat), atol=1e-3)
    in_time = np.broadcast_to([0, 0, 1], (count, 7, 9, 3))
    actual = stages.describe(video, in_time, separation="axis-3d", space=1).values
    assert set(actual.argmax(axis=1)) == {12}


def test_bag_of_words_counts_clusters():
    rng = np.random.default_rng(0)
    centres = 5 * np.eye(2, 6)
    clips = [centres[[0] * a + [1] * b] + rng.random((a + b, 6)) for a, b in ((30, 10), (5, 45))]
    encoder = kinema.DescriptorEncoder("bag-of-words", words=2).fit(clips)
    actual = pickle.loads(pickle.dumps(encoder)).transform([*clips, np.zeros((0, 6))])
    actual = actual[:, np.argsort(-actual[0])]
    np.testing.assert_allclose(actual, [[0.75, 0.25], [0.1, 0.9], [0, 0]], atol=1e-6)
    with pytest.raises(ValueError, match="length 5, expected 6"):
        encoder.transform([np.zeros((3, 5))])


BLANK = np.zeros((20, 32, 32))


@pytest.mark.parametrize(
    ("invalid_call", "pattern"),
    [
        (lambda: stages.flow(BLANK[:1]), "at least 2"),
        (lambda: stages.flow(BLANK[:, :8]), "a side must be"),
        (lambda: stages.flow(BLANK + 255), "from 0 to 1"),
        (lambda: stages.flow(BLANK, level=3), "unknown key level"),
        (lambda: stages.salient_points(BLANK * np.nan), "nan"),
        (lambda: stages.temporal_filter("box"), "one of: sinc"),
        (lambda: stages.motion_energy(BLANK, ([1, 2], [1], 0)), "tap counts must be equal"),
        (lambda: stages.describe(BLANK, BLANK[:9]), "9 entries"),
        (lambda: stages.describe(BLANK, BLANK + np.inf), "inf"),
        (lambda: stages.describe(BLANK, np.zeros((20, 8, 8, 5))), "5 components"),
        (lambda: stages.describe(BLANK, BLANK, settings={"video.zoom": 2}), "zoom"),
        (lambda: stages.describe(BLANK, space=np.ones(4)), "rows of equal length"),
        (lambda: kinema.DescriptorEncoder().fit([np.zeros((0, 4))]), "no descriptors"),
    ],
)
def test_rejects_invalid_arguments(invalid_call, pattern):
    with pytest.raises(ValueError, match=pattern):
        invalid_call()
