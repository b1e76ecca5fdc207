"""Each video variant, through each command that reads videos."""

import shutil
import socket

import pytest
from tools import parse_json_lines, run_expecting_error, run_kinema, run_kinema_json, write_manifest
from video_variants import (
    DISPLAY_MATRICES,
    LABEL,
    READABLE,
    SPECIAL_FILE_NAMES,
    TRUNCATED,
    UNREADABLE,
)


@pytest.fixture
def clip(demo):
    return demo.get_test_clip(LABEL)


@pytest.fixture
def other_class_rows(small_manifest_rows):
    """Rows of the other classes, to train on."""
    return [
        {"path": r["path"], "label": r["label"]} for r in small_manifest_rows if r["label"] != LABEL
    ]


def make_rows(directory, names):
    return [{"path": directory / name, "label": LABEL} for name in names]


def scan_labels(demo, *arguments, **options):
    result = run_kinema("scan", demo.model, *arguments, **options)
    return {line.split(",")[2] for line in result.stdout.splitlines()[1:]}, result.stderr


def list_warned_files(names, stderr):
    return [name for name in names if "." in name for _ in range(stderr.count(name))]


def test_predict_labels_all_variants(demo, video_variants):
    result = run_kinema("predict", demo.model, "--json", "--", *READABLE, cwd=video_variants)
    assert {item["path"]: item["label"] for item in parse_json_lines(result)} == dict.fromkeys(
        READABLE, LABEL
    )
    assert list_warned_files(READABLE, result.stderr) == ["damaged.avi"]


def test_evaluate_labels_all_variants(demo, video_variants, tmp_path):
    data = write_manifest(tmp_path / "a.csv", make_rows(video_variants, READABLE))
    result = run_kinema("evaluate", data, "--model", demo.model, "--json", "--no-cache")
    labels = {item["path"]: item["label"] for item in parse_json_lines(result)[0]["predictions"]}
    assert labels == {str(video_variants / name): LABEL for name in READABLE}
    assert list_warned_files(READABLE, result.stderr) == ["damaged.avi"]


def test_train_accepts_all_variants(clip, video_variants, other_class_rows, tmp_path):
    data = write_manifest(
        tmp_path / "a.csv", other_class_rows + make_rows(video_variants, READABLE)
    )
    result = run_kinema("train", data, "-o", tmp_path / "model", "--json", "--no-cache")
    assert parse_json_lines(result)[0]["clips_per_class"][LABEL] == len(READABLE)
    assert list_warned_files(READABLE, result.stderr) == ["damaged.avi"]
    assert run_kinema_json("predict", tmp_path / "model", clip)["label"] == LABEL


@pytest.mark.parametrize("name", READABLE)
def test_scan_finds_action_in_variant(demo, video_variants, name):
    labels, stderr = scan_labels(demo, "--", name, cwd=video_variants)
    assert labels == {LABEL}
    assert len(list_warned_files([name], stderr)) == (name == "damaged.avi")


def test_inspect_reports_display_size_and_decoded_frames(video_variants):
    for name in DISPLAY_MATRICES:
        info = run_kinema_json("inspect", video_variants / name)
        assert (info["width"], info["height"]) == (320, 240)
    info = run_kinema_json("inspect", video_variants / "miscounted.avi")
    assert (info["frames"], info["duration"]) == (40, pytest.approx(1.6))
    info = run_kinema_json("inspect", video_variants / "images", "--fps", 10)
    assert (info["frames"], info["duration"]) == (40, pytest.approx(4))


def test_paths_around_double_dash_keep_order(demo, video_variants):
    arguments = [demo.model, "--json", SPECIAL_FILE_NAMES[0], "--", *SPECIAL_FILE_NAMES[4:]]
    results = parse_json_lines(run_kinema("predict", *arguments, cwd=video_variants))
    assert [item["path"] for item in results] == [SPECIAL_FILE_NAMES[0], *SPECIAL_FILE_NAMES[4:]]


def test_control_characters_in_names_are_escaped(demo, clip, tmp_path):
    video = shutil.copy(clip, tmp_path / "caf\udce9\x1b[2J\n.mp4")
    assert run_kinema_json("predict", demo.model, video)["path"].endswith("caf\ufffd\x1b[2J\n.mp4")
    result = run_kinema("predict", demo.model, video, f"{video}.absent", status=1)
    assert r"caf\xe9\x1b[2J\x0a.mp4" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr


def assert_errors_reported(names, message, expected=UNREADABLE):
    for name in names:
        (line,) = [line for line in message.splitlines() if name in line]
        assert expected[name] in line.split(name, 1)[1]


def test_predict_reports_bad_files_and_continues(demo, video_variants, clip):
    bad = [video_variants / name for name in [*UNREADABLE, "absent.mp4"]]
    result = run_kinema("predict", demo.model, *bad, clip, "--json", status=1)
    *failed, good = parse_json_lines(result)
    assert good["label"] == LABEL
    assert [set(item) for item in failed] == [{"path", "error"}] * len(bad)
    for video, item in zip(bad, failed, strict=True):
        assert item["path"] == str(video)
        assert str(video) in item["error"]
        assert item["error"] in result.stderr
    assert_errors_reported(UNREADABLE, result.stderr)


@pytest.mark.parametrize("name", UNREADABLE)
def test_scan_rejects_bad_file(demo, video_variants, tmp_path, name):
    assert_errors_reported(
        [name],
        run_expecting_error("scan", demo.model, video_variants / name, "-o", tmp_path / "a.csv"),
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", [["train", "-o", "model"], ["evaluate", "--folds", 2]])
def test_bad_files_are_listed_together_or_skipped(
    video_variants, small_manifest_rows, tmp_path, command
):
    good = [{"path": row["path"], "label": row["label"]} for row in small_manifest_rows]
    arguments = [
        *command,
        write_manifest(tmp_path / "a.csv", good + make_rows(video_variants, UNREADABLE)),
    ]
    assert_errors_reported(UNREADABLE, run_expecting_error(*arguments, cwd=tmp_path))
    result = run_kinema_json(*arguments, "--skip-bad", cwd=tmp_path)
    assert (result["clips"], len(result["skipped"])) == (len(good), len(UNREADABLE))
    # A reason is the library's message, which names no option.
    reasons = "\n".join(item["reason"] for item in result["skipped"])
    assert_errors_reported(UNREADABLE, reasons, UNREADABLE | dict.fromkeys(TRUNCATED, "truncated"))


def test_allow_partial_accepts_truncated_video(demo, video_variants, other_class_rows, tmp_path):
    cut = make_rows(video_variants, TRUNCATED)
    for row in cut:
        assert (
            run_kinema_json("predict", demo.model, row["path"], "--allow-partial")["label"] == LABEL
        )
        assert scan_labels(demo, row["path"], "--allow-partial")[0] == {LABEL}
    data = write_manifest(tmp_path / "a.csv", cut)
    assert (
        run_kinema_json("evaluate", data, "--model", demo.model, "--allow-partial")["accuracy"] == 1
    )
    write_manifest(data, other_class_rows + cut)
    trained = run_kinema_json("train", data, "-o", tmp_path / "model", "--allow-partial")
    assert trained["clips_per_class"][LABEL] == len(cut)


def test_static_clip_gets_no_label(demo, static_clips, small_manifest_rows, tmp_path):
    for item in parse_json_lines(run_kinema("predict", demo.model, *static_clips, "--json")):
        assert (item["label"], item["labels"]) == (None, [])
    assert "no motion" in run_kinema("predict", demo.model, static_clips[0]).stdout

    static = [{"path": static_clips[0], "label": LABEL, "group": "still"}]
    data = write_manifest(tmp_path / "a.csv", static)
    assert "no motion" in run_kinema("evaluate", data, "--model", demo.model).stdout
    stderr = run_kinema(
        "train", write_manifest(data, small_manifest_rows + static), "-o", tmp_path / "m"
    ).stderr
    assert "have no motion" in stderr
    assert static_clips[0].name in stderr


def test_playlist_url_is_not_opened(demo, other_class_rows, tmp_path):
    playlist = tmp_path / "list.m3u8"
    data = write_manifest(
        tmp_path / "a.csv", other_class_rows + make_rows(tmp_path, [playlist.name])
    )
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/1.ts"
        playlist.write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n"
        )
        for arguments in (
            ["predict", demo.model, playlist],
            ["scan", demo.model, playlist],
            ["train", data, "-o", tmp_path / "model"],
            ["evaluate", data, "--model", demo.model],
        ):
            assert playlist.name in run_expecting_error(*arguments)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
