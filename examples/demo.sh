#!/bin/sh
# Simulates a recording with a faint drifting tone, reduces it at length 5242 = 2 x 2621, and finds the tone.
# Usage: demo.sh [BUILD_FOLDER]. The files are left in BUILD_FOLDER/demo.
set -eu

build=${1:-build}
stem=$build/demo/sky
megahertz=1420.405752
drift=-12000

run() {
    program=$1
    shift
    printf '\n$ %s %s\n' "$program" "$*"
    "$build/bin/$program" "$@"
}

mkdir -p "$build/demo"
rm -f "$stem".*.raw
run anysize spec --simulate --channels 2 --blocks 64 --tone "$megahertz,$drift,0.05" "$stem"
run anysize spec -f 5242 -t 16 "$stem"
run find_tone "$stem.rawspec.0000.fil" "$megahertz" "$drift"
