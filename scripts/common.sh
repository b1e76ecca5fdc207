# Shared by the scripts in this directory, which source it.
# shellcheck shell=bash

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build/venv
# shellcheck disable=SC2034  # The scripts that source this use it.
with_python=(-DKINEMA_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

log_step() { printf '== %s\n' "$*" >&2; }

# Whether the environment of environment.yml is active. Any other, such as conda's base, is not it.
is_conda_environment() { [[ -n ${CONDA_PREFIX-} && -f $CONDA_PREFIX/include/svm.h ]]; }

# install_packages GROUP...: installs what is missing of those groups of packages.txt.
# Where it cannot, it lists them and continues, since the libraries may have come from elsewhere.
install_packages() {
  is_conda_environment && return
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  while read -r package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] ||
      missing+=("$package")
  done < <(awk -v groups=" $* " 'index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
    "$root/scripts/packages.txt" | sort -u)
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    log_step "This system has no apt-get. It needs its own versions of these Debian packages:"
    printf '     %s\n' "${missing[@]}" >&2
    return
  fi
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  log_step "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    log_step "That failed. If the build does too, have an administrator run: apt-get install ${missing[*]}"
}

install_python_tools() {
  local requirements=$root/tests/requirements.txt
  cmp -s "$requirements" "$venv/requirements.txt" && return
  log_step "Installing the Python test tools in build/venv"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
  cp "$requirements" "$venv/requirements.txt"
}

# configure_preset PRESET [OPTION...]
configure_preset() {
  local fresh=() environment='' stamp=$root/build/$1/environment
  is_conda_environment && environment=$CONDA_PREFIX
  # CMake remembers its compiler and libraries, which must not be mixed with another environment's.
  [[ $(cat "$stamp" 2>/dev/null) == "$environment" ]] || fresh=(--fresh)
  cmake -S "$root" --log-level=WARNING "${fresh[@]}" --preset "$@" >/dev/null
  echo "$environment" >"$stamp"
}

# build_target TARGET [OPTION...]: standard output is left to whatever is run next.
build_target() {
  log_step "Building"
  configure_preset release "${@:2}"
  cmake --build "$root/build/release" --parallel "$jobs" --target "$1" >&2
}
