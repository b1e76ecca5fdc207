import pytest
from tools import PROGRAM, AnnotatedVideo, DemoOutput, run_ffmpeg, run_kinema, write_manifest
from video_variants import LABEL, write_readable_videos, write_unreadable_videos


@pytest.fixture(scope="session", autouse=True)
def _session_cache(tmp_path_factory):
    """No test may touch the user's own cache, or leave a demo's report behind."""
    if not PROGRAM.exists():
        pytest.exit(f"{PROGRAM} is missing: run scripts/build")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))
        yield


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    return DemoOutput(directory, run_kinema("demo", "-o", directory).stdout)


@pytest.fixture(scope="session")
def small_manifest_rows(demo):
    """Three actions by three actors, for tests that train."""
    rows = demo.read_rows("train")
    actors = sorted({row["group"] for row in rows})[:3]
    return [r for r in rows if r["group"] in actors and r["label"] in ("jump", "walk", "wave")]


@pytest.fixture(scope="session")
def small_manifest(small_manifest_rows, tmp_path_factory):
    return write_manifest(tmp_path_factory.mktemp("few") / "few.csv", small_manifest_rows)


@pytest.fixture(scope="session")
def small_model_bytes(small_manifest):
    """The bytes of a model of `small_manifest`, trained on one thread with no cache."""
    run_kinema(
        "train",
        small_manifest,
        "-o",
        small_manifest.with_suffix(".kinema"),
        "--no-cache",
        "--threads",
        1,
    )
    return small_manifest.with_suffix(".kinema").read_bytes()


@pytest.fixture(scope="session")
def video_variants(demo, tmp_path_factory):
    """The directory of the videos that video_variants.py names."""
    directory = tmp_path_factory.mktemp("variants")
    write_readable_videos(demo.get_test_clip(LABEL), directory)
    write_unreadable_videos(demo.get_test_clip(LABEL), directory)
    return directory


@pytest.fixture(scope="session")
def static_clips(demo, tmp_path_factory):
    """Clips with sensor noise and no motion."""
    directory = tmp_path_factory.mktemp("still")
    return [
        run_ffmpeg(
            *("-i", demo.get_test_clip(label), "-frames:v", 50, "-crf", 18, "-preset", "veryfast"),
            *("-vf", "loop=loop=-1:size=1,setpts=N/25/TB,noise=alls=6:allf=t"),
            directory / f"{label}.mp4",
        )
        for label in ("bend", "box", "squat", "wave")
    ]


@pytest.fixture(scope="session")
def annotated_video(demo, tmp_path_factory):
    """Two seconds of each of three actions, each padded with static frames."""
    labels = ("jump", "squat", "wave")
    padding_filter = "trim=end_frame=50,tpad=start=25:stop=25:start_mode=clone:stop_mode=clone"
    parts = "".join(f"[{index}]{padding_filter}[part{index}];" for index in range(3))
    video = run_ffmpeg(
        *(argument for label in labels for argument in ("-i", demo.get_test_clip(label))),
        *("-filter_complex", f"{parts}[part0][part1][part2]concat=3"),
        *("-crf", 18, "-preset", "veryfast", tmp_path_factory.mktemp("performance") / "three.mp4"),
    )
    return AnnotatedVideo(
        video, 12, [(4 * i + 1, 4 * i + 3, name) for i, name in enumerate(labels)]
    )
