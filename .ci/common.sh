# shellcheck shell=bash
# What every step starts with. It leaves the step at the top of the tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

need() {
    ./quickstart need "$@"
}

need git

# The files of the tree that match any of the patterns, committed or not.
files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

make_in_build() {
    make -C build --no-print-directory -s -j"$(nproc)" "$@"
}

# The values that the Makefile gives to these variables.
configured() {
    make_in_build show --eval "show: ; @echo $(printf "\$(%s) " "$@")"
}

# each_source FUNCTION PATTERN...: calls FUNCTION FILE TARGET FLAG... in build/ for each matching C
# or C++ file, on all cores. TARGET is the system that the file's path says it is written for.
each_source() {
    ./quickstart build
    local program_flags library_flags flags
    program_flags=$(configured DEFS DEFAULT_INCLUDES AM_CPPFLAGS)
    library_flags="$program_flags $(configured libgc_la_CPPFLAGS)"
    export -f "${1?}"
    files "${@:2}" | while read -r file; do
        case $file in
        src/* | os/* | tests/unit/* | tests/hardening/fuzz/* | tests/suspend/print_table.c) flags=$library_flags ;;
        *) flags=$program_flags ;;
        esac
        case $file in
        *.c) flags+=" -std=gnu11" ;;
        *) flags+=" -std=gnu++17" ;;
        esac
        # A cross compiler finds atomic_ops.h among the host's headers, after all of its own.
        case $file in
        *windows*) echo "../$file x86_64-w64-mingw32 $flags -idirafter /usr/include" ;;
        *aarch64*) echo "../$file aarch64-linux-gnu $flags -idirafter /usr/include" ;;
        *) echo "../$file $(cc -dumpmachine) $flags" ;;
        esac
    done | (cd build && xargs -P "$(nproc)" -L 1 bash -c "$1 \"\$@\"" -)
}

need_cross_compilers() {
    need x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64 aarch64-linux-gnu-gcc=gcc-aarch64-linux-gnu \
        /usr/aarch64-linux-gnu/include/stdio.h=libc6-dev-arm64-cross
}
