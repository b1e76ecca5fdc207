"""Models that were saved earlier must still open, and give the scores that they gave then.

`stored/` holds small models of the clips drawn below. A released model is never made again; to add
one, name it in RECIPES and run this file.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from tools import parse_json_lines, run_kinema

STORED = Path(__file__).parent / "stored"
SMALL = ("encoder.words=2", "encoder.dimensions=4")
RECIPES = {
    "1-default": ("default", *SMALL),
    "1-fast": ("fast", *SMALL),
    "1-poly-vlat": ("poly-vlat", *SMALL),
    "1-dense-trajectories": ("dense-trajectories", "video.area=19200", *SMALL),
    "1-cuboids-bow": ("cuboids-bow", "encoder.words=8", "encoder.dimensions=4"),
}


def write_synthetic_clip(path, angle, radius=24):
    """Two seconds, uncompressed, of a textured disc that swings along a line at this angle."""
    y, x = np.mgrid[:120, :160]
    background = 128 + 30 * np.sin(x / 9 + y / 17) + 30 * np.sin(y / 7 - x / 23)
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(b"YUV4MPEG2 W160 H120 F25:1 Ip A1:1 Cmono\n")
        for frame in range(50):
            offset = 14 * np.sin(frame / 5)
            dx, dy = x - 80 - offset * np.cos(angle), y - 60 - offset * np.sin(angle)
            disc = 128 + 50 * np.sin(dx / 3 + dy / 5) + 50 * np.sin(dy / 2 - dx / 7)
            image = np.where(np.hypot(dx, dy) < radius, disc, background)
            file.write(b"FRAME\n" + image.astype(np.uint8).tobytes())
    return path


def write_probe_clips(directory):
    """Writes clips near the decision boundary, where scores are most sensitive."""
    return [write_synthetic_clip(directory / f"{angle}.y4m", angle) for angle in (0.6, 0.8, 1.0)]


def predict_scores(model, probes):
    results = parse_json_lines(run_kinema("predict", model, *probes, "--json"))
    return [item["scores"]["across"] for item in results]


@pytest.mark.parametrize("name", RECIPES)
def test_stored_model_reproduces_stored_scores(name, tmp_path):
    expected = json.loads((STORED / f"{name}.json").read_text())
    # Instruction sets round differently, and that can move a window across the motion threshold.
    actual = predict_scores(STORED / f"{name}.kinema", write_probe_clips(tmp_path))
    assert actual == pytest.approx(expected, abs=0.01)


def store_missing_models(directory):
    (directory / "clips").mkdir()
    for label, angle in (("across", 0.2), ("down", 1.4)):
        for radius in (20, 24, 28):
            write_synthetic_clip(
                directory / "clips" / label / f"{radius}.y4m", angle + radius / 100, radius
            )
    for name, (recipe, *changes) in RECIPES.items():
        model = STORED / f"{name}.kinema"
        if not model.exists():
            sets = [argument for change in changes for argument in ("--set", change)]
            run_kinema(
                "train", directory / "clips", "-o", model, "--no-cache", "--recipe", recipe, *sets
            )
            scores = predict_scores(model, write_probe_clips(directory))
            model.with_suffix(".json").write_text(json.dumps(scores) + "\n")


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        store_missing_models(Path(scratch))
