#!/bin/bash
# polls.sh COMPILER OPTIMISATION: builds polled.c with the flags of gleaner-polls.pc, and runs it.
set -eu

for tool in "$1" pkg-config; do
    command -v "$tool" >/dev/null || { echo "no $tool" && exit 77; }
done

flags() {
    pkg-config --define-variable=libdir="$BUILD/.libs" \
        --define-variable=includedir="$SOURCE/include" "$@" "$BUILD/gleaner-polls.pc"
}

read -ra options <<<"$(flags --cflags --libs) $(flags --variable="$1_flags")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$1" "$2" -o "$scratch/polled" "$SOURCE/tests/wrappers/polled.c" "${options[@]}"
GC_SUSPEND=cooperative LD_LIBRARY_PATH=$BUILD/.libs "$scratch/polled"
