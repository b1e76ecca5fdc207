"""bundle.py WHEEL CONDA_PREFIX DIRECTORY: bundles a wheel's shared libraries and their licences.

It is the last step of scripts/wheel, whose tools it needs.
"""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
# Headers and static libraries, whose code is in Kinema's own files.
STATIC_PACKAGES = ("libcli11-dev", "libeigen3-dev", "libopencv-core-dev", "nlohmann-json3-dev")
# manylinux counts on every system having these, but servers and containers do not.
NON_UNIVERSAL_LIBRARIES = re.compile(r"lib(X|GL|ICE|SM|glib|gobject|gthread|expat)")

NOTICE = """\
Kinema is under the MIT licence. This wheel also holds the packages below, whose terms are in the
directories beside this file. FFmpeg is built without its GPL parts, and is under version 3 or later
of the LGPL. Libraries under the LGPL are separate files in kinema.libs, which you may replace.

The libraries are changed only in their file names and in the directories that they search. The
source of a Debian package is what `apt-get source NAME=VERSION` fetches. That of a conda-forge
package is named, with its patches, in the package's own info/recipe.

"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    origin: str
    licences: tuple[Path, ...]


def run_command(*arguments: object) -> str:
    return subprocess.check_output([str(argument) for argument in arguments], text=True)


def read_debian_package(name: str) -> Package:
    licence = Path("/usr/share/doc", name, "copyright")
    # These files cite the long licences, and do not quote them.
    cited = set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", licence.read_text()))
    licences = (licence, *filter(Path.exists, map(Path, sorted(cited))))
    return Package(
        name, run_command("dpkg-query", "-W", "-f", "${Version}", name), "Debian", licences
    )


def read_conda_packages(prefix: Path) -> dict[Path, Package]:
    """The package of each file."""
    owners: dict[Path, Package] = {}
    records = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    directories = {
        entry["name"]: Path(entry["extracted_package_dir"], "info/licenses") for entry in records
    }
    directories["libfreetype6"] = directories["freetype"]  # Only the latter has the text.
    for record in records:
        licences = tuple(sorted(filter(Path.is_file, directories[record["name"]].rglob("*"))))
        version = f"{record['version']} {record['build']}"
        package = Package(record["name"], version, "conda-forge", licences)
        owners |= {prefix / file: package for file in record["files"]}
    return owners


def read_nanobind_package() -> Package:
    (directory,) = Path(sysconfig.get_path("purelib")).glob("nanobind-*.dist-info")
    return Package(
        "nanobind", directory.stem.split("-")[1], "PyPI", tuple(directory.rglob("LICENSE*"))
    )


def find_packages(libraries: list[Path], prefix: Path) -> set[Package]:
    owners = read_conda_packages(prefix)
    packages = {read_nanobind_package(), *map(read_debian_package, STATIC_PACKAGES)}
    for library in libraries:
        name = re.sub(r"-[0-9a-f]{8}\.", ".", library.name, count=1)
        if (prefix / "lib" / name).exists():
            packages.add(owners[prefix / "lib" / name])
        else:
            packages.add(
                read_debian_package(run_command("dpkg-query", "-S", f"*/{name}").split(":")[0])
            )
    return packages


def write_licences(packages: set[Package], dist_info: Path) -> None:
    directory = dist_info / "licenses/bundled"
    lines = []
    for package in sorted(packages, key=lambda package: package.name):
        if not package.licences:
            sys.exit(f"{package.name} came without the text of its licence")
        (directory / package.name).mkdir(parents=True)
        for file in package.licences:
            target = directory / package.name / file.name
            with target.open("ab") as texts:  # Files of one name may come from several directories.
                texts.write(file.read_bytes())
        lines.append(f"{package.name:24}{package.origin:13}{package.version}\n")
    (directory / "NOTICE").write_text(NOTICE + "".join(lines))

    metadata = dist_info / "METADATA"
    licence = "MIT AND LGPL-3.0-or-later AND LicenseRef-bundled\nLicense-File: bundled/NOTICE"
    metadata.write_text(
        metadata.read_text().replace("Expression: MIT", f"Expression: {licence}", 1)
    )


def erase_prefix(library: Path, prefix: Path) -> None:
    """Replaces the build `prefix` in `library` with /, for paths such as etc/fonts."""
    old = bytes(prefix)
    library.write_bytes(library.read_bytes().replace(old, b"/" * len(old)))


def graft_libraries(wheel: Path, prefix: Path, directory: Path) -> Path:
    policy_file = Path(sysconfig.get_path("purelib"), "auditwheel/policy/manylinux-policy.json")
    policies = json.loads(policy_file.read_text())
    for policy in policies:
        policy["lib_whitelist"] = [
            n for n in policy["lib_whitelist"] if not NON_UNIVERSAL_LIBRARIES.match(n)
        ]
    policy_file.write_text(json.dumps(policies))

    # The plain LAPACK and BLAS, since the system's choice may be OpenBLAS, of five times the size.
    paths = f"{prefix}/lib:{SYSTEM}/lapack:{SYSTEM}/blas:{SYSTEM}"
    run_command(
        "auditwheel", "repair", "--strip", "-z", 0, "--ldpaths", paths, "-w", directory, wheel
    )
    return next(directory.glob("*.whl"))


def main(wheel: Path, prefix: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        work_directory = Path(name)
        run_command(
            "wheel", "unpack", "-d", work_directory, graft_libraries(wheel, prefix, work_directory)
        )
        (dist_info,) = work_directory.glob("*/*.dist-info")
        libraries = list(dist_info.with_name("kinema.libs").iterdir())
        for library in libraries:
            erase_prefix(library, prefix)
        write_licences(find_packages(libraries, prefix), dist_info)
        # auditwheel's list knows only the libraries from Debian.
        shutil.rmtree(dist_info / "sboms", ignore_errors=True)
        output.mkdir(exist_ok=True)
        print(run_command("wheel", "pack", "-d", output, dist_info.parent), end="")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
