"""Each way to install Kinema, from the objects that the build has already compiled."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import venv

import pytest
from tools import PROGRAM, ROOT, run_ffmpeg, run_kinema, run_kinema_json

BUILD = PROGRAM.parents[1]
VERSION = re.search(r"kinema VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def run_command(*arguments, status=0, **options):
    """What a program prints, on either stream."""
    result = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since."""
    directory = tmp_path_factory.mktemp("install")
    run_command("cmake", "--install", BUILD, "--prefix", directory / "first")
    return (directory / "first").rename(directory / "with space")


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    build = tmp_path_factory.mktemp("examples")
    sources = prefix / "share/doc/kinema/examples"
    run_command("cmake", "-S", sources, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run_command("cmake", "--build", build)
    return build


def test_installed_command_runs_and_has_completion_scripts(prefix):
    assert run_command(prefix / "bin/kinema", "--version") == f"kinema {VERSION}\n"
    for shell, path in {
        "bash": "bash-completion/completions/kinema",
        "fish": "fish/vendor_completions.d/kinema.fish",
        "zsh": "zsh/site-functions/_kinema",
    }.items():
        assert (prefix / "share" / path).read_text() == run_kinema("completion", shell).stdout


def test_public_headers_need_only_the_standard_library(prefix):
    headers = list((prefix / "include/kinema").iterdir())
    assert len(headers) == len(list((ROOT / "include/kinema").iterdir()))
    for header in headers:
        for included in re.findall(r"#include (\S+)", header.read_text()):
            assert re.fullmatch(r'<\w+>|"kinema/\w+\.h"', included), header


def test_external_project_trains_same_model_as_command(
    examples, demo, small_manifest, small_model_bytes, tmp_path
):
    model, video = tmp_path / "few.kinema", demo.get_test_clip("wave")
    stdout = run_command(examples / "train_and_predict", small_manifest, model, video)
    assert model.read_bytes() == small_model_bytes
    assert stdout.splitlines()[0] == run_kinema_json("predict", model, video)["label"]


def test_external_project_catches_errors(examples, tmp_path):
    assert "absent.kinema" in run_command(
        examples / "scan_frames", tmp_path / "absent.kinema", status=1
    )


def test_external_project_scans_raw_frames(examples, demo, annotated_video, tmp_path):
    raw = ("-s", "320x240", "-r", 25, "-pix_fmt", "gray", "-f", "rawvideo")
    with run_ffmpeg("-i", annotated_video.video, *raw, tmp_path / "frames").open("rb") as frames:
        stdout = run_command(examples / "scan_frames", demo.model, stdin=frames)
    events = [line.split() for line in stdout.splitlines()]
    for start, end, label in annotated_video.truth:
        assert any(e[2] == label and float(e[0]) < (start + end) / 2 < float(e[1]) for e in events)


@pytest.mark.skipif(
    not shutil.which("dpkg-shlibdeps") or "conda" in run_command("c++", "--version"),
    reason="a Debian package is made of Debian's libraries",
)
def test_debian_package_declares_dependencies(tmp_path):
    run_command("cpack", "-B", tmp_path, cwd=BUILD)
    (package,) = tmp_path.glob(f"kinema_{VERSION}_*.deb")
    depends = run_command("dpkg-deb", "--field", package, "Depends")
    for library in ("libavcodec", "libhwy", "libopencv-video", "libsvm", "libtbb", "libzip"):
        assert library in depends
    assert "-dev" not in depends
    assert run_command("dpkg-deb", "--field", package, "Recommends").startswith("libavdevice")

    run_command("dpkg-deb", "--extract", package, tmp_path / "root")
    assert run_command(tmp_path / "root/usr/bin/kinema", "--version") == f"kinema {VERSION}\n"
    for path in ("lib/cmake/kinema/kinema-config.cmake", "share/zsh/vendor-completions/_kinema"):
        assert (tmp_path / "root/usr" / path).is_file()


@pytest.mark.skipif(
    "conda" in run_command("c++", "--version"), reason="its pkg-config cannot be misled"
)
def test_cmake_lists_all_missing_packages(tmp_path):
    """Every search is sent to an empty directory."""
    find_root_options = [
        f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "PACKAGE")
    ]
    message = run_command(
        *("cmake", "-S", ROOT, "-B", tmp_path / "build", "-GNinja", "-DKINEMA_TESTS=ON"),
        *(f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", *find_root_options),
        "-DPKG_CONFIG_USE_CMAKE_PREFIX_PATH=OFF",
        env=os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""},
        status=1,
    )
    debian = set(re.search("apt-get install (.*)", message)[1].split())
    conda = set(re.search("conda install -c conda-forge (.*)", message)[1].split())
    assert {"libavdevice-dev", "libfmt-dev", "libgmock-dev", "libopencv-video-dev"} <= debian
    assert {"ffmpeg", "fmt", "gmock", "libopencv"} <= conda
    assert debian <= set((ROOT / "scripts/packages.txt").read_text().split())
    assert conda <= set((ROOT / "environment.yml").read_text().split())


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sdist")
    code = "import sys, scikit_build_core.build as backend; backend.build_sdist(sys.argv[1])"
    run_command(sys.executable, "-c", code, directory, cwd=ROOT)
    return directory / f"kinema-{VERSION}.tar.gz"


@pytest.fixture(scope="module")
def pip_installed(sdist, tmp_path_factory):
    """The `bin` directory of a new environment, which borrows NumPy and the like from this one."""
    directory = tmp_path_factory.mktemp("pip") / "with space"
    venv.create(directory, symlinks=True)
    (site,) = directory.glob("lib/python*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    launcher = ROOT / "tests/reuse_object"
    run_command(
        *(directory / "bin/python", "-m", "pip", "install", "--no-index", "--no-build-isolation"),
        *(f"--config-settings=cmake.define.CMAKE_CXX_COMPILER_LAUNCHER={launcher}", sdist),
        env=os.environ | {"KINEMA_BUILD": str(BUILD)},
    )
    return directory / "bin"


def test_sdist_has_all_sources_and_no_build_output(sdist):
    with tarfile.open(sdist) as archive:
        packed = {name.split("/", 1)[1] for name in archive.getnames()}
    for directory in ("cmake", "examples", "include", "python", "recipes", "scripts", "src"):
        files = (path for path in (ROOT / directory).rglob("*") if path.is_file())
        assert {str(f.relative_to(ROOT)) for f in files if f.suffix != ".pyc"} <= packed
    assert not any(name.startswith("build/") for name in packed)


def test_pip_installs_package(pip_installed, tmp_path):
    code = "import kinema; print(kinema.__version__); print(kinema._core.__file__)"
    version, path = run_command(
        pip_installed / "python", "-I", "-c", code, cwd=tmp_path
    ).splitlines()
    assert version == VERSION
    assert path.startswith(str(pip_installed.parent))


def test_pip_command_preserves_exit_statuses(pip_installed, demo, tmp_path):
    command, arguments = pip_installed / "kinema", (demo.model, demo.get_test_clip("wave"))
    stdout = run_command(command, "predict", "--json", *arguments)
    assert json.loads(stdout) == run_kinema_json("predict", *arguments)
    assert "absent.mp4" in run_command(
        command, "predict", demo.model, tmp_path / "absent.mp4", status=1
    )
    assert "--wrong" in run_command(command, "recipes", "--wrong", status=2)


def test_pip_and_native_commands_exit_on_sigpipe(pip_installed):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        for command in (PROGRAM, pip_installed / "kinema"):
            assert subprocess.run([command, "recipes"], stdout=closed).returncode == -signal.SIGPIPE
