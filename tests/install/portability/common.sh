# What the checks of this folder start with. Each works in a folder of its name under build/portability.
# shellcheck shell=sh disable=SC2034
set -eu
cd "$(dirname "$0")/../../.."
check=$(basename "$0")
work=$PWD/build/portability/$check
jobs=${JOBS:-$(nproc)}
mkdir -p "$work"

skip() {
    echo "$check skipped: $1"
    exit 77
}

# need PROGRAM PACKAGE...
need() {
    program=$1
    shift
    scripts/need "$@"
    command -v "$program" >/dev/null || skip "there is no $program"
}

# build OPTION... builds everything in $work, with warnings as errors.
build() {
    cmake --preset release -B "$work" -DANYSIZE_WERROR=ON "$@" >"$work/configure.log"
    cmake --build "$work" --parallel "$jobs"
}
