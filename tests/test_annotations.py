"""The loop of scanning, correcting in another tool and training again."""

import csv
import json
import shutil
import subprocess

import pympi
import pytest
from tools import (
    REAL_DATA_DIRECTORY,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)


def read_csv_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_intervals(data, *options):
    """Returns the annotated intervals that training would read from `data`."""
    read = run_kinema_json("inspect", data, *options)["intervals"]
    return sorted((item["start"], item["end"], label) for item in read for label in item["labels"])


@pytest.fixture(scope="module")
def scan_directory(demo, annotated_video, tmp_path_factory):
    """A directory with a video, and its scan in every format below `out`."""
    directory = tmp_path_factory.mktemp("scanned")
    video = shutil.copy(annotated_video.video, directory / "día 1 #2.mp4")
    (directory / "out").mkdir()
    for extension in ("csv", "eaf", "boris", "vtt"):
        run_kinema("scan", demo.model, video, "-o", directory / f"out/events.{extension}")
    return directory


@pytest.fixture(scope="module")
def events(scan_directory):
    rows = read_csv_rows(scan_directory / "out/events.csv")
    assert len(rows) >= 2
    return sorted((float(row["start"]), float(row["end"]), row["label"]) for row in rows)


@pytest.fixture
def copied_directory(scan_directory, tmp_path):
    """A copy to edit, as if on a colleague's machine."""
    return shutil.copytree(scan_directory, tmp_path / "study")


def test_elan_output_matches_schema(scan_directory):
    schema = REAL_DATA_DIRECTORY / "annotations/elan/EAFv3.0.xsd"
    if not schema.exists():
        pytest.skip(f"no ELAN schema at {schema}")
    command = [
        "xmllint",
        "--noout",
        "--nonet",
        "--schema",
        schema,
        scan_directory / "out/events.eaf",
    ]
    subprocess.run(command, check=True)


def test_ffprobe_reads_vtt_output(scan_directory, events):
    command = [
        "ffprobe",
        "-v",
        "error",
        "-show_packets",
        "-of",
        "json",
        scan_directory / "out/events.vtt",
    ]
    cues = json.loads(subprocess.check_output(command))["packets"]
    assert [(cue["pts"], cue["pts"] + cue["duration"], int(cue["size"])) for cue in cues] == [
        (round(start * 1000), round(end * 1000), len(label)) for start, end, label in events
    ]


def test_csv_and_elan_outputs_round_trip(copied_directory, events):
    assert read_intervals(copied_directory / "out/events.csv") == events
    assert read_intervals(copied_directory / "out/events.eaf") == events


def test_training_uses_edited_elan_annotations(demo, annotated_video, copied_directory):
    path = copied_directory / "out/events.eaf"
    document = pympi.Elan.Eaf(str(path))
    for tier in document.get_tier_names():
        document.remove_all_annotations_from_tier(tier)
    document.add_tier("=gesture", ling="behaviour")
    corrected = [
        (a, b, "=gesture" if label == "wave" else label) for a, b, label in annotated_video.truth
    ]
    for start, end, label in corrected:
        document.add_annotation(label, round(start * 1000), round(end * 1000))
    document.add_annotation("coded", 0, round(annotated_video.duration * 1000))
    document.to_file(str(path))
    assert read_intervals(copied_directory / "out") == corrected

    video, model = next(copied_directory.glob("*.mp4")), copied_directory / "again.kinema"
    run_kinema("train", copied_directory / "out", "-o", model)
    run_kinema("scan", model, video, "-o", copied_directory / "again.csv")
    assert "'=gesture" in {row["label"] for row in read_csv_rows(copied_directory / "again.csv")}
    actual = read_intervals(copied_directory / "again.csv")
    assert [label for *_, label in actual] == [label for *_, label in corrected]

    saved = path.read_bytes()
    assert "not an unmodified Kinema output" in run_expecting_error(
        "scan", demo.model, video, "-o", path
    )
    assert path.read_bytes() == saved


def test_boris_project_is_read_once_it_has_been_saved(copied_directory, events):
    """BORIS loads and saves a project with Python's json module."""
    project_file = copied_directory / "out/events.boris"
    assert read_intervals(project_file) == events
    assert "unreviewed" in run_expecting_error(
        "train", project_file.parent, "-o", copied_directory / "m.kinema"
    )

    project = json.loads(project_file.read_text(encoding="ascii"))
    (observation,) = project["observations"].values()
    assert (project_file.parent / observation["file"]["1"][0]).exists()
    removed_label = events[0][2]
    observation["events"] = [row for row in observation["events"] if row[2] != removed_label]
    project_file.write_text(json.dumps(project))
    expected = [event for event in events if event[2] != removed_label]
    assert read_intervals(project_file.parent) == expected


def test_boris_playlist_advances_by_container_duration(tmp_path):
    """The first video's sound outlasts its frames by 2 s, and BORIS counts that time."""
    frames = ("-f", "lavfi", "-i", "color=size=32x32:duration=3")
    run_ffmpeg(*frames, "-f", "lavfi", "-i", "sine=duration=5", tmp_path / "a.mp4")
    run_ffmpeg(*frames, tmp_path / "b.mp4")
    (tmp_path / "export.csv").write_text(
        "Player #1,a.mp4\nPlayer #1,b.mp4\nTime,Media file path,Behavior,Status\n"
        "6,b.mp4,run,START\n7,b.mp4,run,STOP\n"
    )
    ((start, end, _),) = read_intervals(tmp_path / "export.csv")
    assert (start, end) == pytest.approx((1, 2), abs=0.05)


def test_end_is_clamped_only_within_a_second(demo, annotated_video, tmp_path):
    def evaluate_until(excess_seconds):
        end = annotated_video.duration + excess_seconds
        row = {"path": annotated_video.video, "label": "wave", "start": end - 3, "end": end}
        return "evaluate", write_manifest(tmp_path / "a.csv", [row]), "--model", demo.model

    run_kinema(*evaluate_until(0.9))
    assert "not frame indices" in run_expecting_error(*evaluate_until(1.2))


def test_options_filter_annotations(annotated_video, tmp_path):
    rows = [f"{annotated_video.video},run,1,1,ann", f"{annotated_video.video},sit,4,6,bo"]
    manifest = tmp_path / "coded.csv"
    manifest.write_text("\n".join(["path,label,start,end,subject", *rows]))
    assert "--subject" in run_expecting_error("inspect", manifest)
    assert read_intervals(manifest, "--subject", "ann", "--point-window", 0.5) == [
        (0.75, 1.25, "run")
    ]
    assert read_intervals(manifest, "--subject", "all", "--coded", "3-5") == [(4, 5, "sit")]
    run_kinema("inspect", manifest, "--coded", "5-3", status=2)
