"""Dark video, and changes of brightness that are not motion."""

import pytest
from tools import run_ffmpeg, run_kinema_json

ENCODE_OPTIONS = ("-preset", "veryfast", "-pix_fmt", "yuv420p")
DARKEN = "format=yuv420p,lutyuv=y=16+(val-16)*0.06"
LAMP = "drawbox=x=4:y=4:w=16:h=16:color=white:t=fill"


@pytest.mark.parametrize(
    "filters", [DARKEN, f"{DARKEN},{LAMP}", "format=yuv420p,lutyuv=y=150+val*0.08"]
)
def test_low_contrast_clip_keeps_its_label(demo, tmp_path, filters):
    clip = tmp_path / "clip.mp4"
    run_ffmpeg("-i", demo.get_test_clip("jump"), "-vf", filters, "-crf", 10, *ENCODE_OPTIONS, clip)
    assert run_kinema_json("predict", demo.model, clip)["label"] == "jump"


@pytest.mark.parametrize(
    "filters",
    [
        f"{LAMP}:enable='lt(mod(t,0.4),0.2)'",
        "eq=brightness='0.06*sin(t*17)':eval=frame",
        "drawtext=text='%{n}':fontsize=14:fontcolor=white:x=8:y=8",
        "noise=c0s=15:c0f=t",
        f"{DARKEN},noise=c0s=6:c0f=t",
    ],
)
def test_static_scene_with_brightness_changes_has_no_label(demo, tmp_path, filters):
    clip = tmp_path / "clip.mp4"
    filters = f"trim=end_frame=1,tpad=stop=99:stop_mode=clone,{filters}"
    run_ffmpeg("-i", demo.get_test_clip("jump"), "-vf", filters, "-crf", 28, *ENCODE_OPTIONS, clip)
    assert run_kinema_json("predict", demo.model, clip)["label"] is None
