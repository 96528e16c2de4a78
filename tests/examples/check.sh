#!/bin/sh
# Runs a program, which must succeed and print a line that matches each of the patterns.
# Usage: check.sh PATTERN... -- PROGRAM [ARGUMENT...]
set -u
patterns=
while [ "$1" != -- ]; do
    patterns="$patterns$1
"
    shift
done
shift

output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output"
[ $status = 0 ] || exit $status
printf %s "$patterns" | while IFS= read -r pattern; do
    if ! printf '%s\n' "$output" | grep -Eq -- "$pattern"; then
        echo "no line matches: $pattern"
        exit 1
    fi
done
