"""The thesis's recipes, and their classifiers against LIBSVM's tools and scikit-learn."""

import subprocess

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import pairwise
from tools import (
    REAL_DATA_DIRECTORY,
    parse_json_lines,
    run_expecting_error,
    run_kinema,
    run_kinema_json,
)

RECIPES = ["cuboids-bow", "multires-bow", "asymmetric-mcs", "asymmetric-mcs-nn"]
ACTIONS = ["jump", "walk", "wave"]
WORD_COUNT = 30


def make_set_options(*assignments):
    return [argument for assignment in assignments for argument in ("--set", assignment)]


def predict_labels(model, videos):
    return [
        item["label"] for item in parse_json_lines(run_kinema("predict", model, *videos, "--json"))
    ]


@pytest.mark.parametrize("recipe", RECIPES)
def test_recipes_label_test_clips_but_not_static_clips(
    recipe, demo, small_manifest, static_clips, tmp_path
):
    model = tmp_path / "a.kinema"
    run_kinema(
        "train",
        small_manifest,
        "-o",
        model,
        "--recipe",
        recipe,
        *make_set_options("encoder.words=100"),
    )
    videos = [*map(demo.get_test_clip, ACTIONS), *static_clips]
    assert predict_labels(model, videos) == ACTIONS + [None] * len(static_clips)


@pytest.mark.parametrize(
    "changes",
    [
        ["sampler.salient.saliency=harris"],
        ["sampler.salient.memory=0", "sampler.salient.noise=0"],
        [
            "sampler.even={type='salient', filter='gabor'}",
            "channel.sift.sampler=salient",
            "channel.even={sampler='even', descriptor='sift3d', scale=true}",
        ],
        ["encoder.scales=shared-words", "classifier.voters.l1.neighbours=true"],
    ],
    ids=["harris", "two-passes", "two-filters", "neighbouring-scales"],
)
def test_variants_are_selectable_by_settings(changes, demo, small_manifest, tmp_path):
    model = tmp_path / "a.kinema"
    small = make_set_options("encoder.words=60", "encoder.dictionaries=2", *changes)
    run_kinema("train", small_manifest, "-o", model, "--recipe", "asymmetric-mcs-nn", *small)
    assert predict_labels(model, map(demo.get_test_clip, ACTIONS)) == ACTIONS


def test_scale_selection_keeps_subset_of_redundant_features(demo, tmp_path):
    def extract_locations(select):
        options = ["--recipe", "cuboids-bow", "--set", f"sampler.salient.select_scale={select}"]
        run_kinema("extract", demo.get_test_clip("walk"), "-o", tmp_path / "a.npz", *options)
        return set(map(tuple, np.load(tmp_path / "a.npz")["sift/sites"]))

    selected, redundant = extract_locations("true"), extract_locations("false")
    assert 10 < len(selected) < len(redundant) / 3
    assert len(selected & redundant) > len(selected) / 2  # The thresholds differ.


def test_model_is_independent_of_thread_count(small_manifest, tmp_path):
    for threads in (1, 3):
        options = ["--threads", threads, "--no-cache", *make_set_options("encoder.words=50")]
        run_kinema(
            "train",
            small_manifest,
            "-o",
            tmp_path / f"{threads}",
            "--recipe",
            "asymmetric-mcs",
            *options,
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("video.zoom=2", "change of view"),
        ("channel.sift.scale=false", "channel.sift.scale"),
        ("sampler.salient.filter=box", "poisson"),
        ("classifier.neighbours=true", "over scales"),
        ("classifier.voters.l1.neighbours=true", "shared-words"),
    ],
)
def test_rejects_incompatible_settings(change, reason, small_manifest, tmp_path):
    options = ["--recipe", "asymmetric-mcs-nn", *make_set_options("encoder.words=20", change)]
    assert reason in run_expecting_error(
        "train", small_manifest, "-o", tmp_path / "a.kinema", *options
    )


class BagOfWordsModel:
    """A bag-of-words model, with its test scores and independently computed signatures."""

    def __init__(self, classifier, demo, small_manifest, small_manifest_rows, directory):
        recipe = [
            "--recipe",
            "cuboids-bow",
            *make_set_options(
                f"encoder.words={WORD_COUNT}", "training.mirror=off", f"classifier={{{classifier}}}"
            ),
        ]
        run_kinema("train", small_manifest, "-o", directory / "a.kinema", *recipe)
        self.arrays = np.load(directory / "a.kinema")
        videos = [demo.get_test_clip(label) for label in ("bend", "box", "run", "wave")]
        results = parse_json_lines(run_kinema("predict", directory / "a.kinema", *videos, "--json"))
        self.scores = np.array([[item["scores"][name] for name in ACTIONS] for item in results])
        self.test_signatures = np.array(
            [self.compute_signature(video, directory) for video in videos]
        )
        self.rows = self.arrays["classifier/rows"].astype(float)
        reference_signatures = [
            self.compute_signature(row["path"], directory) for row in small_manifest_rows
        ]
        order = pairwise.pairwise_distances_argmin(self.rows, reference_signatures)
        self.labels = np.array([small_manifest_rows[index]["label"] for index in order])

    def compute_signature(self, video, directory):
        run_kinema("extract", video, "-o", directory / "a.npz", "--recipe", "cuboids-bow")
        descriptors = np.rint(np.load(directory / "a.npz")["sift/descriptors"] * 127) / 127
        weights, bias, centres = (
            self.arrays[f"channels/sift/{name}"] for name in ("pca_weights", "pca_bias", "centres0")
        )
        word_indices = pairwise.pairwise_distances_argmin(descriptors @ weights.T + bias, centres)
        return np.bincount(word_indices, minlength=WORD_COUNT) / len(word_indices)

    def assert_decisions(self, decisions):
        slope = self.arrays["classifier/calibration"].item()
        assert self.scores == pytest.approx(softmax(slope * decisions, axis=1), abs=5e-3)


@pytest.mark.parametrize(
    ("name", "distance"),
    [
        ("chi-squared", lambda a, b: -pairwise.additive_chi2_kernel(a, b)),
        ("l1", pairwise.manhattan_distances),
        ("euclidean", lambda a, b: pairwise.euclidean_distances(a, b, squared=True)),
    ],
)
def test_distances_agree_with_scikit_learn(
    name, distance, demo, small_manifest, small_manifest_rows, tmp_path
):
    model = BagOfWordsModel(
        f"type='nearest-neighbour', distance='{name}'",
        demo,
        small_manifest,
        small_manifest_rows,
        tmp_path,
    )
    distances = distance(model.test_signatures, model.rows)
    near = np.stack([distances[:, model.labels == label].min(axis=1) for label in ACTIONS], axis=1)
    far = np.stack([distances[:, model.labels != label].min(axis=1) for label in ACTIONS], axis=1)
    model.assert_decisions(4 * (far - near) / (far + near))


def compute_libsvm_decisions(kernel, positive, cost, unseen_kernel, directory):
    """Trains with svm-train, and checks the decisions' signs with svm-predict."""

    def write_libsvm_file(name, sides, values):
        lines = [
            f"{side} 0:{row + 1} "
            + " ".join(f"{index + 1}:{v}" for index, v in enumerate(values[row]))
            for row, side in enumerate(sides)
        ]
        (directory / name).write_text("\n".join(lines) + "\n")

    write_libsvm_file("train", np.where(positive, 1, -1), kernel)
    write_libsvm_file("test", [1] * len(unseen_kernel), unseen_kernel)
    for command in (f"svm-train -q -t 4 -c {cost} train svm", "svm-predict -q test svm signs"):
        subprocess.run(command.split(), cwd=directory, check=True)
    header, vectors = (directory / "svm").read_text().split("SV\n")
    decisions = -float(header.split("rho ")[1].split()[0])
    for weight, row in map(str.split, vectors.splitlines()):
        decisions = decisions + float(weight) * unseen_kernel[:, int(row[2:]) - 1]
    assert np.array_equal(np.sign(decisions), np.loadtxt(directory / "signs"))
    return decisions


@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("linear", lambda a, b, gamma: pairwise.linear_kernel(a, b)),
        ("rbf", pairwise.rbf_kernel),
        ("sigmoid", lambda a, b, gamma: pairwise.sigmoid_kernel(a, b, gamma, coef0=-1)),
        ("intersection", lambda a, b, gamma: np.minimum(a[:, None], b).sum(axis=2)),
        ("chi-squared", pairwise.chi2_kernel),
    ],
)
def test_svms_agree_with_libsvms_tools(
    name, kernel, demo, small_manifest, small_manifest_rows, tmp_path
):
    classifier = f"type='kernel-svm', kernel='{name}', cost=0.5, balanced=false"
    model = BagOfWordsModel(classifier, demo, small_manifest, small_manifest_rows, tmp_path)
    gamma = model.arrays["classifier/gamma"].item()
    gram, unseen = (
        kernel(rows, model.rows, gamma=gamma) for rows in (model.rows, model.test_signatures)
    )
    cost = 0.5 / (gram.diagonal().mean() - gram.mean())
    decisions = [
        compute_libsvm_decisions(gram, model.labels == label, cost, unseen, tmp_path)
        for label in ACTIONS
    ]
    model.assert_decisions(np.stack(decisions, axis=1))


@pytest.mark.skipif(
    not (REAL_DATA_DIRECTORY / "weizmann").exists(), reason="the Weizmann clips are absent"
)
def test_nearest_neighbour_vote_accuracy_on_weizmann():
    small = make_set_options("encoder.words=300", "encoder.dictionaries=2", "encoder.sample=20000")
    options = ["--recipe", "asymmetric-mcs-nn", *small]
    assert (
        run_kinema_json("evaluate", REAL_DATA_DIRECTORY / "weizmann", *options)[
            "mean_class_accuracy"
        ]
        >= 0.94
    )
