"""Input past a limit of docs/reference/limits.md is rejected in bounded memory and CPU time."""

import resource
import zipfile

import pytest
from tools import ROOT, parse_json_lines, run_expecting_error, run_ffmpeg, run_kinema

MODEL = ROOT / "tests/stored/1-default.kinema"


def set_resource_limits():
    """As `ulimit -v` and `ulimit -t` do. The libraries alone map a third of this memory."""
    resource.setrlimit(resource.RLIMIT_AS, (1500 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)


def run_with_limits(*arguments, run=run_expecting_error, **options):
    return run(*arguments, "--threads", 1, "--no-cache", preexec_fn=set_resource_limits, **options)


def train_expecting_error(labels, text):
    labels.write_text(text)
    return run_with_limits("train", labels, "-o", labels.with_name("model.kinema"))


def write_test_pattern(path, *options, source="testsrc", frames=75):
    path.parent.mkdir(parents=True, exist_ok=True)
    return run_ffmpeg(
        "-f", "lavfi", "-i", f"{source}=s=160x120", "-frames:v", frames, *options, path
    )


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_test_pattern(tmp_path_factory.mktemp("limits") / "clip.mkv")


def test_rejects_oversized_frame(tmp_path):
    video = tmp_path / "wide.y4m"
    video.write_text("YUV4MPEG2 W16400 H16000 F25:1 Cmono\nFRAME\n")
    assert "16384 for width and height" in run_with_limits("predict", MODEL, video)


@pytest.mark.parametrize("name", ["clips.csv", "notes.eaf"])
def test_rejects_oversized_label_file(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(10 << 30)
    assert "256 MB" in run_with_limits("train", tmp_path / name, "-o", tmp_path / "model.kinema")


@pytest.mark.parametrize("header", ["path,label", "Behavior,Start (s),Stop (s)"])
def test_rejects_too_many_rows(tmp_path, header):
    assert "2000000 rows" in train_expecting_error(
        tmp_path / "a.csv", header + "\na,1" * 30_000_000
    )


def test_rejects_too_many_columns_or_cells(tmp_path):
    assert "16384 columns" in train_expecting_error(
        tmp_path / "a.csv", "path,label" + ",x" * 20_000
    )
    wide = "path,label" + ",x" * 9998 + "\na,1" * 100_000
    assert "5000 rows, the limit for 10000 columns" in train_expecting_error(
        tmp_path / "a.csv", wide
    )


def test_rejects_too_many_classes(tmp_path, clip):
    rows = "".join(f"{clip},class{number},{number},{number + 1}\n" for number in range(10_001))
    assert "10000 classes" in train_expecting_error(
        tmp_path / "a.csv", "path,label,start,end\n" + rows
    )


def test_rejects_too_many_clips_for_kernel_svm(tmp_path, clip):
    for number in range(4100):
        (tmp_path / f"clips/{number % 2}").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"clips/{number % 2}/{number}.mkv").hardlink_to(clip)
    options = ("-o", tmp_path / "model.kinema", "--recipe", "cuboids-bow")
    assert "at most 4096 clips" in run_with_limits("train", tmp_path / "clips", *options)


@pytest.mark.parametrize(
    ("text", "expected_fragment"),
    [
        pytest.param("#" * (5 << 20), "4 MB", id="size"),
        pytest.param("a." * 1_000_000 + "a = 1", "2000 dots", id="dots"),
        pytest.param("[classifier" + ".voters.a" * 20 + "]", "32 deep", id="tables"),
        pytest.param("a = " + "[" * 1_000_000, "nested", id="lists"),
        pytest.param("".join(f"[sampler.s{n}]\n" for n in range(65)), "64 tables", id="samplers"),
    ],
)
def test_rejects_oversized_recipe_text(tmp_path, clip, text, expected_fragment):
    (tmp_path / "recipe.toml").write_text(text)
    options = ("--recipe", tmp_path / "recipe.toml", "-o", tmp_path / "out.npz")
    assert expected_fragment in run_with_limits("extract", clip, *options)


@pytest.mark.parametrize(
    ("sampler", "expected_fragment"),
    [("gate = false, length = 1", "limit of 2 GB"), ("length = 120, scales = 16", "limit is 8 GB")],
)
def test_rejects_recipe_over_memory_limit(tmp_path, clip, sampler, expected_fragment):
    (tmp_path / "recipe.toml").write_text(
        "video.area = 2073600\nflow.iterations = 1\ntiles = {ticks = 1, scale_factor = 0.99}\n"
        f"sampler.s = {{{sampler}}}\nchannel.c = {{descriptor = 'mbh', space = 6}}\n"
    )
    options = ("--recipe", tmp_path / "recipe.toml", "-o", tmp_path / "out.npz")
    assert expected_fragment in run_with_limits("extract", clip, *options)


@pytest.mark.parametrize(
    ("member", "size", "expected_fragment"),
    [("manifest.json", 1 << 30, "512 MB"), ("weights.npy", 17 << 30, "16 GB")],
)
def test_rejects_oversized_model(tmp_path, clip, member, size, expected_fragment):
    """The archive member is a sparse region, so it uses no disk space."""
    entry = zipfile.ZipInfo(member)
    entry.file_size = entry.compress_size = size
    entry.CRC = entry.header_offset = 0
    with zipfile.ZipFile(tmp_path / "large.kinema", "w") as archive:
        archive.filelist.append(entry)
        archive.start_dir = archive.fp.write(entry.FileHeader()) + size
    assert expected_fragment in run_with_limits("predict", tmp_path / "large.kinema", clip)


@pytest.mark.parametrize(
    "value",
    [
        pytest.param("[" * 300_000 + "]" * 300_000, id="deep"),
        pytest.param("{" + ",".join(f'"{key}": 0' for key in range(300_000)) + "}", id="wide"),
    ],
)
def test_rejects_deep_or_wide_model_manifest(tmp_path, clip, value):
    with zipfile.ZipFile(tmp_path / "odd.kinema", "w") as archive:
        archive.writestr("manifest.json", f'{{"a": {value}, "b": 0, "c": 0}}')
    assert "damaged" in run_with_limits("predict", tmp_path / "odd.kinema", clip)


def write_video_with_gap(path, seconds):
    shift = f"setpts=PTS+gte(N\\,40)*{seconds}/TB"
    return write_test_pattern(path, "-vf", shift, "-fps_mode", "passthrough", "-c:v", "mjpeg")


def scan_events(video):
    result = run_with_limits("scan", "--json", MODEL, video, run=run_kinema)
    return [(event["start"], event["end"]) for event in parse_json_lines(result)], result.stderr


def test_one_day_timestamp_gap_is_preserved(tmp_path):
    events, warnings = scan_events(write_video_with_gap(tmp_path / "paused.mkv", 86400))
    assert events[-1][1] == pytest.approx(86403, abs=0.1)
    assert "jumps" not in warnings


def test_multi_year_timestamp_jump_is_removed(tmp_path):
    steady = write_video_with_gap(tmp_path / "steady/a/1.mkv", 0)
    jumping = write_video_with_gap(tmp_path / "jumping/a/1.mkv", 1_700_000_000)
    events, warnings = scan_events(jumping)
    assert events
    assert events == scan_events(steady)[0]
    assert "jumps by 1700000000 s at 1.6 s" in warnings

    write_test_pattern(tmp_path / "jumping/b/1.mkv", source="testsrc2")
    options = ("-o", tmp_path / "model.kinema", "--set", "encoder.words=4")
    assert (
        "jumps" in run_with_limits("train", tmp_path / "jumping", *options, run=run_kinema).stderr
    )


def test_rejects_too_short_live_source(tmp_path):
    with write_test_pattern(tmp_path / "short.nut", frames=3).open("rb") as video:
        message = run_kinema("scan", "--json", MODEL, "-", stdin=video, status=1).stderr
    assert "too short" in message
    assert "needs at least" in message
