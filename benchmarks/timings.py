"""Times every command, recipe and Python entry, on small and large inputs.

    PYTHONPATH=build/release/python python3 benchmarks/timings.py CLIP DATA DIRECTORY [WORD...]

CLIP is the small video, and DATA a directory of class directories. The other inputs are made from
them in DIRECTORY, unless they are there. Given WORDs, only the rows whose names hold one of them
are timed. It prints a Markdown table of CPU time and peak memory, with no cache.
"""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from command import FFMPEG, PROGRAM, measure_cost

LONG_SECONDS = 120
RECIPES = sorted(path.stem for path in (Path(__file__).parent.parent / "recipes").iterdir())
STUDY = "{data} --folds 2 --no-cache"

COMMANDS = {
    "inspect VIDEO": "inspect {video}",
    "scan": "scan {model} {video} -o {out}.csv",
    "scan --report": "scan {model} {video} -o {out}.csv --report {out}.html",
    "extract": "extract {video} -o {out}.npz",
    "extract --format densetrack": "extract {video} --format densetrack --last-frame 199",
    "render": "render {video} -o {out}.mp4 --end 30",
    "render --model": "render {video} -o {out}.mp4 --end 30 --model {model}",
    "render, to a GIF": "render {video} -o {out}.gif --end 30",
    "inspect DATA": "inspect {data}",
    "evaluate": "evaluate {data} --folds 2 --no-cache",
    "evaluate --report": "evaluate {data} --folds 2 --no-cache --report {out}.html",
    "study sweep": f"study sweep {STUDY} --grid encoder.words=16,32",
    "study filters": f"study filters {STUDY}",
    "study signatures": f"study signatures {STUDY}",
    "study voting": f"study voting {STUDY} --table 5.1",
    "study descriptors": f"study descriptors {STUDY} --table 4",
    "study precision": "study precision {data} --masks {masks} --detector sinc",
    "study reproducibility": "study reproducibility --views {views} --detector sinc",
}

PYTHON = {
    "fit": "kinema.ActionClassifier(cache=False).fit(kinema.load_dataset({data!r}))",
    "VideoEncoder": "kinema.VideoEncoder(cache=False).fit_transform(clips({data!r}))",
    "evaluate": "kinema.evaluate({data!r}, folds=2, cache=False)",
    "load, predict": "kinema.load({model!r}).predict([{video!r}])",
    "predict": "kinema.predict({model!r}, [{video!r}])",
    "scan": "list(kinema.scan({model!r}, {video!r}))",
    "frames": "stages.frames({video!r})",
    "frames, predict": "kinema.predict({model!r}, [stages.frames({video!r})])",
    "frames, flow": "stages.flow(stages.frames({video!r}))",
    "frames, motion_energy": "stages.motion_energy(stages.frames({video!r}))",
    "frames, salient_points": "stages.salient_points(stages.frames({video!r}))",
    "descriptors": "stages.descriptors({video!r})",
    "describe": "stages.describe({video!r}, 'motion')",
}
IMPORTS = "import kinema; from kinema import stages; clips = lambda d: kinema.load_dataset(d).clips"


@dataclass
class BenchmarkInputs:
    video: Path
    data: Path
    directory: Path

    def expand_template(self, text: str, recipe: str = "default") -> str:
        """Only time matters, so a class stands for views, and a copy of a clip for its mask."""
        paths = {"video": self.video, "data": self.data, "out": self.directory / "out"}
        paths |= {"model": self.directory / f"{recipe}.kinema", "views": min(self.data.iterdir())}
        paths["masks"] = self.directory / "masks"
        return text.format(**{name: str(path) for name, path in paths.items()})

    def build_command(self, line: str, recipe: str = "default") -> list[object]:
        return [
            PROGRAM,
            *(self.expand_template(argument, recipe) for argument in line.split()),
            "--quiet",
        ]


def transcode_video(source: Path, target: Path, *options: object) -> Path:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        measure_cost(*FFMPEG, "-i", source, "-an", "-preset", "veryfast", *options, target)
    return target


def make_inputs(clip: Path, data: Path, directory: Path) -> tuple[BenchmarkInputs, BenchmarkInputs]:
    small = BenchmarkInputs(clip, directory / "small/clips", directory / "small")
    large = BenchmarkInputs(
        directory / "large/long.mp4", directory / "large/clips", directory / "large"
    )
    for class_index, source in enumerate(sorted(data.iterdir())):
        for clip_index, item in enumerate(sorted(source.iterdir())[::2][:20]):
            name = f"{source.name}/{clip_index}.mp4"
            transcode_video(item, large.data / name, "-vf", "scale=480:360,fps=30", "-t", 4)
            if class_index < 3 and clip_index < 6:
                (small.data / source.name).mkdir(parents=True, exist_ok=True)
                shutil.copy(large.data / name, small.data / name)
    for inputs in (small, large):
        shutil.copytree(inputs.data, inputs.directory / "masks", dirs_exist_ok=True)
    if not large.video.exists():
        once = transcode_video(clip, large.directory / "once.mp4", "-vf", "scale=1920:816,fps=30")
        looped = ("-stream_loop", -1, "-i", once, "-t", LONG_SECONDS, "-c", "copy")
        measure_cost(*FFMPEG, *looped, large.video)
    return small, large


def build_decode_command(videos: list[Path], list_path: Path) -> list[object]:
    list_path.write_text("".join(f"file '{video.resolve()}'\n" for video in videos))
    source = ("-threads", 1, "-f", "concat", "-safe", 0, "-i", list_path)
    return [*FFMPEG, *source, "-an", "-f", "null", "-"]


def build_benchmark_rows(inputs: BenchmarkInputs) -> dict[str, list[object]]:
    rows = {
        "`ffmpeg` decoding the video": build_decode_command(
            [inputs.video], inputs.directory / "video.txt"
        ),
        "`ffmpeg` decoding the set": build_decode_command(
            [*inputs.data.glob("*/*")], inputs.directory / "set.txt"
        ),
    }
    for recipe in RECIPES:
        train = f"train {{data}} -o {{model}} --no-cache --recipe {recipe}"
        rows[f"`train --recipe {recipe}`"] = inputs.build_command(train, recipe)
        rows[f"`predict` with `{recipe}`"] = inputs.build_command("predict {model} {video}", recipe)
    rows |= {f"`{name}`": inputs.build_command(line) for name, line in COMMANDS.items()}
    example = [
        inputs.expand_template(argument) for argument in ("{data}", "{out}.kinema", "{video}")
    ]
    rows["C++ `train_and_predict`"] = [PROGRAM.with_name("train_and_predict"), *example]
    for name, code in PYTHON.items():
        program = f"{IMPORTS}; {inputs.expand_template(code)}"
        rows[f"Python `{name}`"] = [sys.executable, "-Wignore", "-c", program]
    return rows


def main(clip: Path, data: Path, directory: Path, keywords: list[str]) -> None:
    small, large = map(build_benchmark_rows, make_inputs(clip, data, directory))
    print("| | Small: s | MB | Large: s | MB |\n|---|---|---|---|---|")
    for name in small:
        if keywords and not any(keyword in name for keyword in keywords):
            continue
        costs = (measure_cost(*small[name]), measure_cost(*large[name]))
        cells = " | ".join(f"{cost.cpu:.2f} | {cost.megabytes:.0f}" for cost in costs)
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
