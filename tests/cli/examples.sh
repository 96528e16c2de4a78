#!/bin/sh
# Runs the demo, and the examples on its files. Usage: examples.sh BUILD_FOLDER
set -eu
"$(dirname "$0")/../../examples/demo.sh" "$1"

# A tone that is two channels from where it should be must not pass.
"$1/bin/find_tone" "$1/demo/sky.rawspec.0000.fil" 1420.4069 -12000 | grep 'differ'

# 200 spectra of 5242 samples, each four numbers of rms 16/127, make 66561; the tone adds 0.13%.
[ "$("$1/bin/reduce" "$1/demo/sky" | grep -c ': 66[4-7]')" = 4 ]
