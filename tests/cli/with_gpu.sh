#!/bin/sh
# Runs its arguments if the machine has a usable GPU, which `anysize devices` lists with its compiler.
if ! "$ANYSIZE_PROGRAM" devices | grep -q '^ *nvrtc '; then
    echo "skipped: there is no usable GPU"
    exit 77
fi
exec "$@"
