"""The precision and reproducibility of salient features."""

import pytest
from tools import REAL_DATA_DIRECTORY, parse_json_lines, run_expecting_error, run_ffmpeg, run_kinema

FILTERS = {"gabor", "log-gaussian", "scale-derivative", "poisson", "sinc"}
SMALL = ("--set", "video.area=0")


def run_study_json(*arguments):
    (result,) = parse_json_lines(run_kinema("study", *arguments, "--json"))
    return result


def write_sliding_square(path, background, foreground, *output):
    """Thirty frames of 96x64."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scene = f"color={background}:96x64:d=1.2[a];color={foreground}:20x20:d=1.2[b];"
    scene += "[a][b]overlay=8+2*n:22+n/3"
    return run_ffmpeg("-filter_complex", scene, *output, path)


@pytest.fixture
def clips(tmp_path):
    for name in ("a.mp4", "b.mp4"):
        write_sliding_square(tmp_path / "clips/slide" / name, "0x303030", "0xc0c0c0", "-crf", 10)
    return tmp_path / "clips"


def test_precision_accepts_mask_formats_and_reports_short_mask(clips, tmp_path):
    masks = tmp_path / "masks"
    write_sliding_square(masks / "slide/a/%d.png", "black", "white", "-pix_fmt", "gray")
    write_sliding_square(masks / "slide/b.mkv", "black", "white", "-frames:v", 20)
    study = ("precision", clips, "--masks", masks, *SMALL)
    exact = run_study_json(*study)
    assert set(exact["precision"]) == FILTERS
    assert min(exact["precision"].values()) > 0.8
    assert exact["skipped"] == [
        {"path": "slide/b.mp4", "reason": "the video has 30 frames, but its mask has 20"}
    ]
    assert "slide/b.mp4: the video has 30 frames" in run_kinema("study", *study).stdout

    write_sliding_square(masks / "slide/b.mkv", "black", "white", "-s", "192x128", "-crf", 28)
    lossy = run_study_json(*study)
    assert lossy["skipped"] == []
    assert lossy["precision"] == pytest.approx(exact["precision"], abs=0.05)


def test_unreadable_clip_fails_study_without_skip_bad(clips, tmp_path):
    (clips / "slide/b.mp4").write_bytes(b"")
    write_sliding_square(tmp_path / "masks/a.mkv", "black", "white")
    study = ("precision", clips, "--masks", tmp_path / "masks", "--detector", "harris", *SMALL)
    assert "b.mp4" in run_expecting_error("study", *study)
    actual = run_study_json(*study, "--skip-bad")
    assert [clip["path"] for clip in actual["skipped"]] == ["slide/b.mp4"]


def test_reproducibility_decreases_with_distortion_and_is_thread_independent(clips):
    study = ("reproducibility", clips, "--detector", "sinc", *SMALL)
    actual = run_study_json(*study)
    assert actual == run_study_json(*study, "--threads", 1)
    tables = actual["tables"]
    assert [len(tables[test]) for test in ("rotation", "shear", "subsampling")] == [8, 15, 3]
    assert actual["rotation"]["sinc"] > 0.7
    assert tables["shear"][0]["sinc"] > tables["shear"][-1]["sinc"]
    by_overlap = [row["sinc"] for row in tables["shear_by_overlap"]]
    assert by_overlap == sorted(by_overlap, reverse=True)


def test_near_views_match_better_than_far_views(tmp_path):
    run_kinema("demo", "--views", "walk", "-o", tmp_path)
    actual = run_study_json("reproducibility", "--views", tmp_path, "--detector", "sinc")
    views = {row["view"]: row["sinc"] for row in actual["tables"]["by_view"]}
    assert len(views) == 9
    assert views["walk-09.mp4"] > 2 * views["walk-81.mp4"]


@pytest.mark.skipif(
    not (REAL_DATA_DIRECTORY / "weizmann-silhouettes").exists(),
    reason="the Weizmann masks are absent",
)
def test_sinc_precision_on_weizmann():
    data = (
        REAL_DATA_DIRECTORY / "weizmann",
        "--masks",
        REAL_DATA_DIRECTORY / "weizmann-silhouettes",
    )
    actual = run_study_json("precision", *data, "--detector", "sinc")
    assert len(actual["skipped"]) == 11
    assert actual["precision"]["sinc"] >= 0.79
    assert actual["features_per_second"]["sinc"] >= 10
