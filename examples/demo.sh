#!/bin/sh
# Simulates a recording with a drifting tone and a fainter steady one, reduces it at length 5242 = 2 x 2621,
# and draws the result.
# Usage: demo.sh [BUILD_FOLDER]. The files are left in BUILD_FOLDER/demo.
set -eu

build=${1:-build}
stem=$build/demo/sky

anysize() {
    printf '\n$ anysize %s\n' "$*"
    "$build/bin/anysize" "$@"
}

mkdir -p "$build/demo"
rm -f "$stem".*.raw
anysize spec --simulate --channels 2 --blocks 64 --tone 1420.405752,-30000,0.04 --tone 1420.3405,0,0.01 "$stem"
anysize spec -f 5242 -t 16 "$stem"
anysize info "$stem.rawspec.0000.fil"
anysize plot "$stem.rawspec.0000.fil" --frequency 1420.33,1420.45 -o "$stem.png"
printf '\nThe picture of the drifting tone is %s\n' "$stem.png"
