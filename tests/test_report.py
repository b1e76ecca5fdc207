"""Reports, as a browser shows them."""

import os
import shutil
from pathlib import Path

import pytest
from browser import Browser
from tools import (
    parse_json_lines,
    run_expecting_error,
    run_ffmpeg,
    run_kinema,
    run_kinema_json,
    write_manifest,
)

SPECIAL_LABELS = {
    "jump": '</title></svg><script>document.title="x"</script>',
    "walk": "<img src=x.png> &amp; 'both\" {0} %s",
    "wave": "手を振る" * 12,
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with Browser(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(scope="module")
def special_label_manifest(small_manifest_rows, tmp_path_factory):
    """Labels with special characters. One clip is mislabelled, so the report shows an error."""
    rows = [row | {"label": SPECIAL_LABELS[row["label"]]} for row in small_manifest_rows]
    rows.append(rows[0] | {"label": rows[-1]["label"]})
    directory = tmp_path_factory.mktemp("Ada Private")
    rows[-1]["path"] = shutil.copy(rows[0]["path"], directory / "<i>.mp4")
    with rows[-1]["path"].open("ab") as file:
        file.write(b"\0\0\0\x08free")
    return write_manifest(directory / "awkward.csv", rows)


def open_and_check_report(browser, report):
    """Opens a report, and checks what must hold of all of them."""
    browser.open(report, width=360)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    assert browser.evaluate("Promise.all([...document.images].map(i => i.decode())).then(_ => 1)")
    assert browser.list_requests() == [report.as_uri()]
    assert browser.list_log_entries() == []
    assert browser.get_texts("script") == []
    assert "pytest-of" not in report.read_text()
    return browser.evaluate("document.body.textContent")


def test_evaluation_report_shows_metrics_and_escapes_labels(
    browser, special_label_manifest, tmp_path
):
    result = run_kinema_json("evaluate", special_label_manifest, "--report", tmp_path / "r.html")
    text = open_and_check_report(browser, tmp_path / "r.html")
    assert browser.get_texts(".headline strong")[0] == f"{result['mean_class_accuracy']:.1%}"
    assert "95% confidence interval" in text
    cells = [str(count) for row in result["confusion"] for count in row if count]
    assert browser.get_texts(".matrix g text") == cells
    assert set(SPECIAL_LABELS.values()) <= set(browser.get_texts("td"))
    assert len(browser.get_texts(".curves figure")) == 3
    assert "<i>.mp4" in browser.get_texts(".gallery figure")[0]
    assert browser.get_texts(".command") == [
        "kinema evaluate --json …/awkward.csv --report …/r.html"
    ]
    assert "[classifier]" in text
    assert "Private" not in (tmp_path / "r.html").read_text()


def test_demo_report_has_animated_thumbnails(browser, demo):
    report = Path(demo.stdout.split()[-1])
    assert "synthetic" in open_and_check_report(browser, report)
    browser.open(report)

    def capture_thumbnail(milliseconds):
        pause_script = f"a => {{ a.pause(); a.currentTime = {milliseconds} }}"
        browser.evaluate(f"document.getAnimations().forEach({pause_script})")
        return browser.capture_screenshot(".stage")

    assert capture_thumbnail(10) == capture_thumbnail(90) != capture_thumbnail(510)


def test_demo_report_persists_under_unique_name(small_manifest, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    first, second = (
        Path(run_kinema("demo", small_manifest, **options).stdout.split()[-1]) for _ in range(2)
    )
    assert first != second
    assert first.read_bytes() == second.read_bytes()


def test_training_report_marks_metrics_as_tuning(
    browser, small_manifest, small_model_bytes, tmp_path
):
    run_kinema(
        "train",
        small_manifest,
        "-o",
        tmp_path / "m",
        "--report",
        tmp_path / "r.html",
        "--no-thumbnails",
    )
    assert "tuning figures, not a test" in open_and_check_report(browser, tmp_path / "r.html")
    assert browser.get_texts("img") == []
    assert (tmp_path / "m").read_bytes() == small_model_bytes


@pytest.mark.parametrize("live", [False, True])
def test_scan_report_shows_each_event(browser, demo, annotated_video, tmp_path, live):
    with annotated_video.video.open("rb") as video:
        source = "-" if live else annotated_video.video
        arguments = ["scan", demo.model, source, "--json", "--report", tmp_path / "r.html"]
        events = [
            e
            for e in parse_json_lines(run_kinema(*arguments, stdin=video))
            if e["status"] == "final"
        ]
    open_and_check_report(browser, tmp_path / "r.html")
    assert browser.get_texts(".headline strong")[:2] == [str(len(events)), "12.0 s"]
    intervals = [f"{event['start']:.1f} s to {event['end']:.1f} s" for event in events]
    assert sorted(browser.get_texts(".events rect")) == sorted(intervals)
    assert len(browser.get_texts("img")) == (0 if live else len(events))


def test_analysis_report_draws_both_annotations(browser, tmp_path):
    def write_events(name, *events):
        keys = ("label", "start", "end")
        rows = [dict(zip(keys, event, strict=True), path=tmp_path / "v.mp4") for event in events]
        return write_manifest(tmp_path / name, rows)

    label = SPECIAL_LABELS["jump"]
    first = write_events("first.csv", (label, 1, 3), ("unobserved", 4, 6), ("dig", 7, 10))
    other = write_events("other.csv", (label, 1, 2), ("dig", 7, 10))
    run_kinema("analyze", first, "--against", other, "--report", tmp_path / "r.html")
    assert label in open_and_check_report(browser, tmp_path / "r.html")
    assert browser.get_texts(".headline strong")[1:] == ["87.5%", "2", "8.0 s"]
    assert browser.get_texts(".events rect")[:2] == ["1.0 s to 3.0 s", "1.0 s to 2.0 s"]
    assert browser.get_texts(".gaps rect") == ["4.0 s to 6.0 s"] * 2


def test_scan_report_leaves_a_pause_out_of_its_totals(browser, demo, annotated_video, tmp_path):
    video = run_ffmpeg(
        *("-i", annotated_video.video, "-vf", "setpts=PTS+gte(T\\,6)*20/TB", "-fps_mode", "vfr"),
        *("-c:v", "mpeg4", "-q:v", 4, tmp_path / "paused.mkv"),
    )
    run_kinema("scan", demo.model, video, "--report", tmp_path / "r.html", "--no-thumbnails")
    assert "unobserved, in 1 gap" in open_and_check_report(browser, tmp_path / "r.html")
    observed_seconds = float(browser.get_texts(".headline strong")[1].removesuffix(" s"))
    assert observed_seconds == pytest.approx(annotated_video.duration, abs=0.5)
    assert len(set(browser.get_texts(".gaps rect"))) == 1


def test_rejects_conflicting_report_path_before_processing(demo, small_manifest, tmp_path):
    page, text_file, video = tmp_path / "r.html", tmp_path / "notes.txt", demo.get_test_clip("wave")
    text_file.write_text("mine")
    for arguments, report, expected_fragment in [
        (["evaluate", small_manifest], small_manifest, "overwrite the input"),
        (
            ["evaluate", small_manifest, "--model", demo.model],
            demo.model,
            "not an unmodified Kinema output",
        ),
        (["evaluate", small_manifest], text_file, "notes.txt exists"),
        (["evaluate", small_manifest], tmp_path / "absent/r.html", "absent"),
        (["evaluate", small_manifest], "/dev/stdout", "standard output"),
        (["train", small_manifest, "-o", page], page, "two outputs"),
        (["scan", demo.model, video], video, "overwrite the input"),
        (["scan", demo.model, video, "--scores", page], page, "two outputs"),
    ]:
        assert expected_fragment in run_expecting_error(*arguments, "--report", report)
    assert list(tmp_path.iterdir()) == [text_file]
    assert text_file.read_text() == "mine"
