# shellcheck shell=bash
# Shared by the scripts. Everything that set-up fetches or builds is under .deps/ and build/.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
llama_build=8646 # the last conda-forge build known to ship the model converter

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local log
    log=$(mktemp)
    if "$@" >"$log" 2>&1; then
        rm "$log"
    else
        tail -n 40 "$log" >&2
        die "failed: $* (the whole log is $log)"
    fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "No apt here: make sure that you have the equivalents of $*"
        return
    fi
    local missing=() package as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q ' installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    say "Installing ${missing[*]}"
    quietly "${as_root[@]}" apt-get update
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda
}

# conda_environment FOLDER PACKAGE...
conda_environment() {
    local folder=$1
    shift
    [[ -e $folder/.complete ]] && return
    say "Installing $* from conda-forge"
    rm -rf "$folder"
    quietly "$(find_conda)" create -y -p "$folder" --override-channels -c conda-forge "$@"
    touch "$folder/.complete"
}

# Prints the folder of llama.cpp's source: the one named to set-up, or else the pinned tag.
llama_source() {
    if [[ ! -e $deps/llama-source/CMakeLists.txt ]]; then
        install_packages git
        say "Fetching llama.cpp b$llama_build"
        rm -rf "$deps/llama-source"
        git clone --quiet --depth 1 --branch "b$llama_build" -c advice.detachedHead=false \
            https://github.com/ggml-org/llama.cpp "$deps/llama-source" >&2 ||
            die "cannot fetch llama.cpp; put micromamba on PATH, or use scripts/setup --source DIR"
    fi
    realpath "$deps/llama-source"
}

# build FOLDER [CMAKE OPTION]...
build() {
    local folder=$1
    shift
    say "Building into ${folder#"$root"/}/"
    quietly cmake -S "$root" -B "$folder" "$@"
    quietly cmake --build "$folder" --parallel "$(nproc)"
}
