"""`analyze` agrees with pandas and scikit-learn, on seeded random annotations."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score
from tools import run_expecting_error, run_kinema, run_kinema_json

import kinema

LABELS = ["dig", "groom", "rear"]
KEYS = ["path", "subject", "label"]
FRAME_RATE = 10


def make_random_events(seed):
    """Events on a grid of frames. Different labels overlap, and the last is absent in one video."""
    random = np.random.default_rng(seed)
    rows = []
    for path in ("a.mp4", "b.mp4", "c.mp4"):
        for subject in ("m1", "m2"):
            for label in LABELS[:-1] if path == "b.mp4" else LABELS:
                frames = np.sort(random.choice(900, 2 * random.integers(1, 9), replace=False))
                rows += [
                    (path, subject, label, *pair) for pair in frames.reshape(-1, 2) / FRAME_RATE
                ]
    return pd.DataFrame(rows, columns=[*KEYS, "start", "end"])


def write_events(file, events):
    events.to_csv(file, index=False)
    return file


def write_rows(file, *rows):
    file.write_text("\n".join(["path,label,start,end", *rows, ""]))
    return file


def read_summary(*arguments):
    output = run_kinema("analyze", *arguments).stdout
    return pd.read_csv(io.StringIO(output), keep_default_na=False, na_values=[""])


def rasterise(events, path, subject, end):
    """Returns a boolean array of the shape (frames, labels)."""
    frames = np.zeros((round(end * FRAME_RATE), len(LABELS)), bool)
    for event in events[(events.path == path) & (events.subject == subject)].itertuples():
        frames[
            round(event.start * FRAME_RATE) : round(event.end * FRAME_RATE),
            LABELS.index(event.label),
        ] = True
    return frames


def compute_icc(ratings):
    """ICC(2,1) from the sums of squares of Shrout and Fleiss."""
    n, k = ratings.shape
    rows, columns = k * ratings.mean(axis=1).var(ddof=1), n * ratings.mean(axis=0).var(ddof=1)
    error = (ratings.var() * n * k - rows * (n - 1) - columns * (k - 1)) / ((n - 1) * (k - 1))
    return (rows - error) / (rows + (k - 1) * error + k * (columns - error) / n)


@pytest.mark.parametrize("seed", range(5))
def test_tables_agree_with_pandas(tmp_path, seed):
    events = make_random_events(seed)
    files = {name: tmp_path / f"{name}.csv" for name in ("output", "bins", "transitions")}
    options = [token for name, file in files.items() for token in (f"--{name}", file)]
    shuffled = write_events(tmp_path / "events.csv", events.sample(frac=1, random_state=seed))
    run_kinema("analyze", shuffled, "--bin-width", 7, *options)

    summary = pd.read_csv(files["output"])
    assert list(summary)[:6] == [*KEYS, "count", "total_time", "latency"]
    summary = summary.set_index(KEYS)
    expected = (
        events.assign(duration=events.end - events.start)
        .groupby(KEYS)
        .agg(
            count=("duration", "size"),
            total_time=("duration", "sum"),
            latency=("start", "min"),
            mean_duration=("duration", "mean"),
            median_duration=("duration", "median"),
        )
        .reindex(pd.MultiIndex.from_product([sorted(set(events[key])) for key in KEYS], names=KEYS))
        .fillna({"count": 0, "total_time": 0})
    )
    pd.testing.assert_frame_equal(summary[list(expected)], expected, check_dtype=False, atol=6e-4)

    for (path, subject, label), bins in pd.read_csv(files["bins"]).groupby(KEYS):
        frames = rasterise(events, path, subject, events[events.path == path].end.max())
        frames = pd.Series(frames[:, LABELS.index(label)])
        grouped = frames.groupby(frames.index // (7 * FRAME_RATE))
        starts = (frames & ~frames.shift(fill_value=False)).groupby(grouped.ngroup())
        np.testing.assert_allclose(bins.total_time, grouped.sum() / FRAME_RATE)
        np.testing.assert_allclose(bins.observed_time, grouped.size() / FRAME_RATE)
        np.testing.assert_array_equal(bins["count"], starts.sum())

    ordered = events.sort_values(["start", "end", "label"])
    ordered["to_label"] = ordered.groupby(["path", "subject"]).label.shift(-1)
    following = ordered.groupby(KEYS).to_label
    transitions = pd.read_csv(files["transitions"], index_col=[0, 1, 2, 3])
    assert transitions["count"].to_dict() == following.value_counts().to_dict()
    assert transitions.probability.to_dict() == pytest.approx(
        following.value_counts(normalize=True).to_dict(), abs=1e-6
    )


@pytest.mark.parametrize("seed", range(5))
def test_agreement_agrees_with_scikit_learn(seed):
    first = make_random_events(seed)
    other = pd.concat(
        [first[first.subject == "m1"], make_random_events(seed + 100).query("subject == 'm2'")]
    )
    result = kinema.analyze(first, against=other)

    ends = pd.concat([first, other]).groupby("path").end.max()
    recordings = [(path, subject, end) for path, end in ends.items() for subject in ("m1", "m2")]
    rasters = [
        [rasterise(events, *recording) for recording in recordings] for events in (first, other)
    ]
    frames = [np.concatenate(raster) for raster in rasters]
    label_sets = [each @ (1 << np.arange(len(LABELS))) for each in frames]
    assert result.kappa == pytest.approx(cohen_kappa_score(*label_sets))
    assert result.frame_accuracy == pytest.approx(accuracy_score(*label_sets))

    agreement = result.agreement.set_index("label")
    assert agreement.kappa["(all)"] == result.kappa
    for index, label in enumerate(LABELS):
        totals = (
            np.array([[each[:, index].sum() for each in raster] for raster in rasters]) / FRAME_RATE
        )
        expected = {
            "kappa": cohen_kappa_score(frames[0][:, index], frames[1][:, index]),
            "total_time": totals[0].sum(),
            "other_total_time": totals[1].sum(),
            "mean_absolute_difference": np.abs(totals[0] - totals[1]).mean(),
            "correlation": np.corrcoef(totals)[0, 1],
            "icc": compute_icc(totals.T),
        }
        assert agreement.loc[label, list(expected)].to_dict() == pytest.approx(expected)
        comparison = result.comparison[result.comparison.label == label]
        np.testing.assert_allclose(comparison[["total_time", "other_total_time"]].T, totals)


def test_python_tables_equal_those_of_the_command(tmp_path):
    files = [write_events(tmp_path / f"{seed}.csv", make_random_events(seed)) for seed in (0, 1)]
    result = kinema.analyze(files[0], against=files[1], bin_width=30, report=tmp_path / "a.html")
    output = run_kinema_json("analyze", files[0], "--against", files[1], "--bin-width", 30)
    assert output["kappa"] == result.kappa
    for name in ("summary", "totals", "bins", "transitions", "agreement", "comparison"):
        pd.testing.assert_frame_equal(getattr(result, name), pd.DataFrame(output[name]))
    assert "Ethogram" in (tmp_path / "a.html").read_text()


def test_python_accepts_the_final_events_of_a_scan():
    events = [kinema.Event(1, 2, 7, 0.9, "provisional"), kinema.Event(1, 4, 7, 0.9)]
    result = kinema.analyze(iter(events), against=[kinema.Event(1, 3, 7, 1)])
    assert result.totals[["label", "count", "total_time"]].to_numpy().tolist() == [["7", 1, 3]]
    assert result.kappa == pytest.approx(cohen_kappa_score([0, 1, 1, 1], [0, 1, 1, 0]))
    assert kinema.analyze([]).summary.empty
    with pytest.raises(kinema.Error, match="label"):
        kinema.analyze(pd.DataFrame({"start": [0], "end": [1]}))


def test_unobserved_time_is_in_no_total(tmp_path):
    rows = ("v.mp4,dig,0,10", "v.mp4,unobserved,4,6", "v.mp4,unobserved,12,18", "v.mp4,rear,18,20")
    events = write_rows(tmp_path / "events.csv", *rows, "v.mp4,dig,13,14")
    other = write_rows(tmp_path / "other.csv", "v.mp4,dig,0,10", "v.mp4,rear,12,20")
    output = run_kinema_json("analyze", events, "--against", other, "--bin-width", 10)
    columns = ("label", "count", "total_time", "observed_time")
    summary, bins = (
        [tuple(row[key] for key in columns) for row in output[name]] for name in ("summary", "bins")
    )
    assert summary == [("dig", 2, 8, 12), ("rear", 1, 2, 12)]
    assert bins == [("dig", 2, 8, 8), ("dig", 0, 0, 4), ("rear", 0, 0, 8), ("rear", 1, 2, 4)]
    assert output["transitions"] == []
    assert (output["kappa"], output["seconds"]) == (1, 12)


def test_annotated_ranges_limit_the_observed_time(tmp_path):
    rows = ("v.mp4,dig,2,4", "v.mp4,dig,8,12")

    def read_totals(*extra_rows, options=()):
        summary = read_summary(write_rows(tmp_path / "events.csv", *rows, *extra_rows), *options)
        return summary[["total_time", "observed_time"]].to_numpy().tolist()

    assert read_totals() == [[6, 12]]
    assert read_totals("v.mp4,background,15,20") == [[6, 20]]
    assert read_totals("v.mp4,coded,0,10") == [[4, 10]]
    assert read_totals(options=["--coded", "span"]) == [[6, 10]]
    assert read_totals(options=["--coded", "3-30"]) == [[5, 27]]
    assert "v.mp4" in run_expecting_error("analyze", tmp_path / "events.csv", "--coded", "whole")


def test_span_of_the_reference_keeps_missed_events(tmp_path):
    scan = write_rows(tmp_path / "scan.csv", "v.mp4,dig,10,20")
    truth = write_rows(tmp_path / "truth.csv", "v.mp4,dig,10,20", "v.mp4,dig,40,50")
    output = run_kinema_json("analyze", scan, "--against", truth, "--coded", "span")
    assert (output["seconds"], output["frame_accuracy"]) == (40, 0.75)


def test_point_events_are_counted_without_duration(tmp_path):
    first = write_rows(tmp_path / "first.csv", "v.mp4,peck,2,2", "v.mp4,peck,10,10")
    other = write_rows(tmp_path / "other.csv", "v.mp4,peck,2.5,2.5", "v.mp4,peck,10,10")
    output = run_kinema_json("analyze", first, "--against", other)
    assert [(row["count"], row["total_time"], row["latency"]) for row in output["summary"]] == [
        (2, 0, 2)
    ]
    assert output["frame_accuracy"] == pytest.approx(0.9)


def test_recordings_match_by_name_and_unmatched_ones_are_reported(tmp_path):
    first = write_rows(tmp_path / "first.csv", "old/a.mp4,dig,1,2", "old/b.mp4,dig,1,2")
    other = write_rows(tmp_path / "other.csv", "new/a.mp4,dig,1,2")
    result = run_kinema("analyze", first, "--against", other)
    assert "kappa 1.000" in result.stdout
    assert "b.mp4" in result.stderr
    write_rows(other, "c.mp4,dig,1,2")
    assert "no recording in common" in run_expecting_error("analyze", first, "--against", other)


def test_several_subjects_are_not_compared_with_an_unnamed_one(tmp_path):
    scan = write_rows(tmp_path / "scan.csv", "a.mp4,dig,1,2")
    truth = write_events(tmp_path / "truth.csv", make_random_events(0).query("path == 'a.mp4'"))
    assert "--subject" in run_expecting_error("analyze", scan, "--against", truth)
    output = run_kinema_json("analyze", scan, "--against", truth, "--subject", "m2")
    assert {row["subject"] for row in output["comparison"]} == {"m2"}


def test_recordings_with_one_name_stay_apart(tmp_path):
    for cage in ("cage1", "cage2"):
        (tmp_path / cage).mkdir()
        write_rows(tmp_path / cage / "labels.csv", "video.mp4,dig,1,2")
    assert read_summary(*tmp_path.glob("*/labels.csv")).path.nunique() == 2


def test_scan_without_events_has_rows_of_zeros(tmp_path):
    files = [
        write_rows(tmp_path / "day1.csv", "day1.mp4,dig,1,2"),
        write_rows(tmp_path / "day2.csv"),
    ]
    assert sorted(read_summary(*files)["count"]) == [0, 1]


def test_tables_in_a_directory_of_events_are_not_read(tmp_path):
    write_rows(tmp_path / "events.csv", "v.mp4,dig,1,2", "v.mp4,rear,2,4")
    options = [f"--{name}={tmp_path / name}.csv" for name in ("output", "bins", "transitions")]
    assert len({run_kinema("analyze", tmp_path, *options).stdout for _ in range(2)}) == 1


def test_user_text_stays_text(tmp_path):
    events = write_rows(tmp_path / "events.csv", "-v.mp4,=1+1,0,1", '-v.mp4,"<script>a,b",1,2')
    summary = read_summary(events, "--report", tmp_path / "report.html")
    assert set(summary.label) == {"'=1+1", "<script>a,b"}
    assert set(summary.path) == {"'-v.mp4"}
    assert "<script" not in (tmp_path / "report.html").read_text()


def test_bad_outputs_and_limits(tmp_path):
    events = write_rows(tmp_path / "events.csv", "v.mp4,dig,0,5000")
    assert "events.csv" in run_expecting_error("analyze", tmp_path, "-o", events)
    message = run_expecting_error("analyze", events, "--json", "--bin-width", 0.001)
    assert "1000000" in message
    run_kinema("analyze", events, "-o", "/dev/full", "--bins", tmp_path / "bins.tsv", status=1)
    assert (tmp_path / "bins.tsv").read_text().startswith("path\tsubject\t")


def test_scan_outputs_give_the_summary_of_the_scan(demo, annotated_video, tmp_path):
    for extension in ("csv", "eaf", "jsonl"):
        events = tmp_path / f"events.{extension}"
        run_kinema(
            "scan", demo.model, annotated_video.video, "-o", events, "--summary", tmp_path / "s.csv"
        )
        expected = pd.read_csv(tmp_path / "s.csv").query("count > 0").reset_index(drop=True)
        pd.testing.assert_frame_equal(read_summary(events)[list(expected)], expected)
        assert (
            run_kinema_json("analyze", events, "--against", tmp_path / "events.csv")["kappa"] == 1
        )
    summary = read_summary(tmp_path / "events.csv", "--coded", "whole")
    assert summary.observed_time[0] == pytest.approx(annotated_video.duration, abs=0.1)
