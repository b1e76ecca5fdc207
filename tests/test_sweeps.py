"""`kinema study sweep`, and the studies that rebuild the papers' tables."""

import json
import shlex
import shutil
import subprocess
import time

import pytest
from tools import PROGRAM, run_expecting_error, run_ffmpeg, run_kinema, write_manifest

SMALL = ("--set", "video.area=6400", "--set", "encoder.sample=1000")
DENSE = ("--recipe", "poly-vlat", *SMALL, "--set", "encoder.dimensions=6")
WORD_COUNT_GRID = ("--grid", "encoder.words=1,3")
METRIC_KEYS = ("mean_class_accuracy", "map")


def run_json(*arguments):
    """The printed object, and stderr."""
    result = run_kinema(*arguments, "--json")
    return json.loads(result.stdout), result.stderr


def run_study(name, *arguments):
    return run_json("study", name, *arguments)[0]


def assert_matches_standalone_run(row, data, *options):
    standalone, _ = run_json("evaluate", data, *options)
    assert [row[key] for key in METRIC_KEYS] == [standalone[key] for key in METRIC_KEYS], options


def make_set_options(assignments):
    return [argument for assignment in assignments for argument in ("--set", assignment)]


def test_each_point_matches_standalone_run(small_manifest):
    grid = ("channel.motion.time=0,3", "encoder.words=1,3", "classifier.cost=0.01,100")
    arguments = [argument for axis in grid for argument in ("--grid", axis)]
    weak_options = (*DENSE, "--set", "encoder.dimensions=1", "--seed", 3)  # So that points differ.
    actual = run_study("sweep", small_manifest, *weak_options, *arguments, "--no-cache")
    points = actual["tables"]["points"]
    assert len(points) == 8
    assert len({point["map"] for point in points}) > 1
    for point in points:
        assert_matches_standalone_run(
            point, small_manifest, *weak_options, *make_set_options(point["point"].split())
        )
    assert sum(point["folds_won"] for point in points) == 3


def test_winner_options_reproduce_recipe(small_manifest):
    flows = 'flow={method="dis"},{iterations=3, levels=2}'
    actual = run_study("sweep", small_manifest, *DENSE, "--set", "encoder.words=2", "--grid", flows)
    best = max(point["validation"] for point in actual["tables"]["points"])
    options = shlex.split(actual["tables"]["winner"][0]["options"])
    assert actual["validation"][options[-1]] == best
    assert run_json("recipes", *options[1:])[0]["toml"] == actual["toml"]


@pytest.mark.parametrize("second", ["train", "val"])
def test_test_clips_do_not_affect_selection(small_manifest_rows, tmp_path, second):
    groups = sorted({row["group"] for row in small_manifest_rows})
    splits = dict(zip(groups, ("train", second, "test"), strict=True))
    rows = [row | {"split": splits[row["group"]]} for row in small_manifest_rows]
    next_label = {"jump": "walk", "walk": "wave", "wave": "jump"}
    wrong = [r | {"label": next_label[r["label"]]} if r["split"] == "test" else r for r in rows]
    correct, mislabelled = (
        run_study(
            "sweep", write_manifest(tmp_path / "clips.csv", manifest_rows), *DENSE, *WORD_COUNT_GRID
        )
        for manifest_rows in (rows, wrong)
    )
    assert correct["validation"] == mislabelled["validation"]
    assert correct["tables"]["winner"] == mislabelled["tables"]["winner"]
    assert correct["tables"]["test"][0]["map"] > mislabelled["tables"]["test"][0]["map"]
    assert ("validation clips" in correct["method"][-1]) == (second == "val")
    (winner,) = (point for point in correct["tables"]["points"] if point["folds_won"])
    assert correct["mean_class_accuracy"]["winners"] == winner["mean_class_accuracy"]


def test_killed_sweep_resumes_from_cache(small_manifest, tmp_path):
    grid = ("--grid", "encoder.words=1,2,3,4,5,6")
    arguments = ("study", "sweep", small_manifest, *DENSE, *grid, "--cache", tmp_path)
    with subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while not any(tmp_path.glob("kinema-results/*/*-entry")) and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    resumed, warnings = run_json(*arguments)
    assert "the cache has the results of" in warnings
    assert resumed == run_study("sweep", small_manifest, *DENSE, *grid, "--no-cache")
    assert "54 of the 54 models" in run_json(*arguments)[1]


def test_descriptors_do_not_evict_cached_results(small_manifest, tmp_path):
    grid = ("--grid", "video.rate=10,12.5,15", "--cache", tmp_path, "--cache-limit", "100kB")
    assert "size limit" in run_json("study", "sweep", small_manifest, *DENSE, *grid)[1]
    assert "27 of the 27 models" in run_json("study", "sweep", small_manifest, *DENSE, *grid)[1]


def test_report_omits_recipe_directory(small_manifest, tmp_path):
    (tmp_path / "secret").mkdir()
    recipe = tmp_path / "secret/mine.toml"
    recipe.write_text(run_kinema("recipes", "poly-vlat", *DENSE[2:]).stdout)
    run_study("sweep", small_manifest, *DENSE, "--row", recipe, "--report", tmp_path / "sweep.html")
    page = (tmp_path / "sweep.html").read_text()
    assert "mine.toml" in page
    assert "secret" not in page


def test_changed_inputs_invalidate_cached_results(small_manifest_rows, tmp_path):
    rows = [dict(row) for row in small_manifest_rows]
    rows[0]["path"] = shutil.copy(rows[0]["path"], tmp_path / "first.mp4")

    def has_cache_hit(*options):
        data = write_manifest(tmp_path / "clips.csv", rows)
        common = (*DENSE, "--grid", "encoder.words=1", "--cache", tmp_path / "cache")
        return "the cache has" in run_json("study", "sweep", data, *common, *options)[1]

    assert not has_cache_hit()
    assert has_cache_hit()
    assert not has_cache_hit("--seed", 1)
    assert not has_cache_hit("--set", "classifier.cost=1")
    assert not has_cache_hit("--roi", "0,0,150,110")
    rows[0]["label"], rows[-1]["label"] = rows[-1]["label"], rows[0]["label"]
    rows[0]["group"], rows[-1]["group"] = rows[-1]["group"], rows[0]["group"]
    assert not has_cache_hit()
    run_ffmpeg("-i", small_manifest_rows[0]["path"], "-vf", "hflip", rows[0]["path"])
    assert not has_cache_hit()


def test_small_cache_does_not_change_metrics(small_manifest, tmp_path):
    arguments = (
        small_manifest,
        *DENSE,
        "--set",
        "encoder.words=2",
        "--grid",
        "channel.motion.time=0,1,2,3",
    )
    small_cache_result = run_study("sweep", *arguments, "--cache", tmp_path, "--cache-limit", "2MB")
    assert small_cache_result == run_study("sweep", *arguments, "--no-cache")


def test_clip_invalid_for_one_point_is_skipped_for_all(small_manifest_rows, tmp_path):
    short = run_ffmpeg(
        "-i", small_manifest_rows[0]["path"], "-frames:v", 12, tmp_path / "short.mp4"
    )
    data = write_manifest(
        tmp_path / "clips.csv", [*small_manifest_rows, small_manifest_rows[0] | {"path": short}]
    )
    grid = (*DENSE, "--set", "encoder.words=2", "--grid", "sampler.grid.length=5,16")
    assert "too short" in run_expecting_error("study", "sweep", data, *grid)
    actual = run_study("sweep", data, *grid, "--skip-bad")
    assert [clip["path"] for clip in actual["skipped"]] == [str(short)]


@pytest.mark.parametrize(
    ("arguments", "expected_fragment"),
    [
        (("sweep", "--grid", "encoder.words=4,0"), "encoder.words=0"),
        (("sweep", "--grid", "encoder.word=4"), "unknown key encoder.word"),
        (("sweep", "--grid", "encoder.words"), "KEY=A,B,C"),
        (("sweep", "--grid", "encoder.words=4,,8"), "empty item"),
        (("sweep", "--grid", "flow={levels=2"), "unmatched bracket or quote"),
        (("sweep", *WORD_COUNT_GRID, *WORD_COUNT_GRID), "would have no effect"),
        (("sweep", *WORD_COUNT_GRID, "--set", "encoder.words=5"), "would have no effect"),
        (("sweep", *(f"--grid=flow.{key}={'1,' * 10}1" for key in "abc")), "more than 1000"),
        (("sweep", "--row", "no-such-recipe"), "neither a recipe file"),
        (("descriptors", "--set", "channel.motion.space=1"), "would have no effect"),
        (("descriptors", "--table", "6"), "no table"),
        (("filters", "--recipe", "default"), "salient points"),
        (("voting", "--recipe", "cuboids-bow"), "vote of votes"),
    ],
)
def test_rejects_invalid_point_before_reading_videos(tmp_path, arguments, expected_fragment):
    for label in "ab":
        (tmp_path / label).mkdir()
        for index in range(5):
            (tmp_path / label / f"{index}.mp4").write_text("not a video")
    assert expected_fragment in run_expecting_error("study", arguments[0], tmp_path, *arguments[1:])


def test_descriptor_tables_match_standalone_runs(small_manifest):
    options = (*DENSE, "--set", "encoder.words=1", "--set", "training.mirror=off")
    custom_channel = 'channel={mine={descriptor="mbh", space=1}}'
    tables = run_study("descriptors", small_manifest, *options, "--row", custom_channel)["tables"]
    sizes = {key: len({row["name"] for row in rows}) for key, rows in tables.items()}
    assert sizes == {"3": 36, "4": 3, "5": 6, "further": 1}
    assert_matches_standalone_run(tables["5"][-1], small_manifest, *options)
    assert_matches_standalone_run(
        tables["further"][0], small_manifest, *options, "--set", custom_channel
    )


def test_thesis_tables_match_standalone_runs(small_manifest):
    options = (*SMALL, "--set", "encoder.words=20", "--set", "encoder.restarts=1")
    votes = (*options, "--set", "encoder.dictionaries=2")
    tables = run_study("voting", small_manifest, *votes)["tables"]
    for name in ("filters", "signatures"):
        tables |= run_study(name, small_manifest, *options)["tables"]
    rows = {key: {row["name"]: row for row in table} for key, table in tables.items()}

    assert_matches_standalone_run(
        rows["6.1"]["sinc"], small_manifest, "--recipe", "asymmetric-mcs-nn", *votes
    )
    single = ("--recipe", "multires-bow", "--set", 'classifier={type="nearest-neighbour"}')
    assert_matches_standalone_run(
        rows["4.1"]["multi-resolution"], small_manifest, *single, *options
    )
    assert len(rows["3.2"]) == len(rows["6.1"]) == 5
    assert rows["5.2"]["multi-stage vote"]["map"] == rows["6.1"]["gabor"]["map"]
    assert rows["3.2"]["gabor"]["map"] == rows["4.1"]["redundant"]["map"]
    assert tables["5.1"][:3] == tables["4.1"]
    means = [row["map"] for row in tables["5.2"][:3]]
    assert rows["5.2"]["mean of all 6"]["map"] == pytest.approx(sum(means) / 3)
