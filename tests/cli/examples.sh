#!/bin/sh
# Runs the demo, and the example on its files. Usage: examples.sh BUILD_FOLDER
set -eu
if "$1/bin/anysize" plot 2>&1 | grep 'needs cairo'; then
    exit 77
fi
rm -f "$1/demo/sky.png"
"$(dirname "$0")/../../examples/demo.sh" "$1"
[ "$(head -c 4 "$1/demo/sky.png" | tail -c 3)" = PNG ]

# 200 spectra of 5242 samples, each four numbers of rms 16/127, make 66561; the tones add 0.09%.
[ "$("$1/bin/reduce" "$1/demo/sky" | grep -c ': 66[4-7]')" = 4 ]
