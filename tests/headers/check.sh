#!/bin/bash
# check.sh INCLUDE_DIR: compiles the public headers in every language mode, with each compiler that
# is installed. Then, if libgc 8.2's headers are in LIBGC_INCLUDE (/usr/include), compares with them.
set -euo pipefail
export LC_ALL=C

if [ $# -ne 1 ] || [ ! -f "$1/gc/gc.h" ]; then
    echo "usage: $0 INCLUDE_DIR, the directory that holds gc/gc.h" >&2
    exit 2
fi
ours=$1
theirs=${LIBGC_INCLUDE:-/usr/include}
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

c_headers=(gc.h gc/{gc,gc_mark,gc_typed,gc_inline,gc_tiny_fl,gc_gcj,gc_disclaim,javaxfc}.h
    gc/{gc_pthread_redirects,gc_version,gc_config_macros}.h)
cxx_headers=(gc_cpp.h gc/gc_cpp.h gc/gc_allocator.h)
settings="-DGC_DONT_EXPAND -DGC_FORCE_UNMAP_ON_GCOLLECT -DGC_IGNORE_WARN -DGC_MAX_RETRIES=1
    -DGC_ALLOCD_BYTES_PER_FINALIZER=1 -DGC_FREE_SPACE_DIVISOR=1 -DGC_FULL_FREQ=1 -DGC_TIME_LIMIT=1
    -DGC_MARKERS=1 -DGC_SIG_SUSPEND=1 -DGC_SIG_THR_RESTART=1 -DGC_MAXIMUM_HEAP_SIZE=1
    -DGC_INITIAL_HEAP_SIZE=1"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

include() {
    printf '#include <%s>\n' "$@"
}

# Part 1: the headers compile without a warning.

# compile COMPILER STANDARD FLAGS STATEMENT HEADER...
compile() {
    local compiler=$1 standard=$2 statement=$4 flags
    read -ra flags <<<"${3//$'\n'/ }"
    shift 4
    { include "$@" && echo "int main(void) { $statement return 0; }"; } |
        "$compiler" -x "${standard%[0-9][0-9]}" -std="$standard" "${flags[@]}" -I"$ours" \
            -Wall -Wextra -Wconversion -Wshadow -Wundef -pedantic -Werror -fsyntax-only - ||
        fail "$compiler -std=$standard ${flags[*]}: $*"
}

# check_compiler COMPILER STANDARD...
check_compiler() {
    local compiler=$1 standard header flags headers
    shift
    if ! command -v "$compiler" >/dev/null; then
        echo "skipped: $compiler is not installed"
        return
    fi
    for standard; do
        headers=("${c_headers[@]}" gc/{gc_win32_redirects,gc_coop,gc_inspect}.h)
        [[ $standard != c++* ]] || headers+=("${cxx_headers[@]}")
        for header in "${headers[@]}" gc/leak_detector.h; do
            compile "$compiler" "$standard" "" "" "$header"
        done
        for flags in "-DGC_THREADS $settings" "-DGC_BUILD -DGC_DONT_INCLUDE_WINDOWS_H" \
            "-DGC_DEBUG -DGC_DONT_GC -DGC_NAMESPACE -DGC_ATOMIC_UNCOLLECTABLE -DGC_INCLUDE_NEW" \
            "-DGC_WIN32_PTHREADS -DGC_NOT_DLL -DGC_NAME_CONFLICT -DGC_NEW_ABORTS_ON_OOM"; do
            compile "$compiler" "$standard" "$flags" "GC_INIT();" "${headers[@]}"
        done
    done
    echo "ok: $compiler $*"
}

# The library's portable sources include gc.h, so there it must bring in no thread interface.
check_build_mode() {
    local text
    text=$(include gc.h | cc -DGC_BUILD -I"$ours" -E -dD -)
    grep -q GC_register_my_thread <<<"$text" || fail "GC_BUILD hides the thread functions"
    ! grep -E 'pthread_(t|create)' <<<"$text" || fail "GC_BUILD brings in pthreads"
}

# Part 2: they agree with libgc's.

# Declared by libgc, but not in its library.
absent='GC_print_trace|GC_print_trace_inner|GC_win32_free_heap'
# Macros that only libgc's own sources and headers use.
private='GC_(INIT_CONF|PTHREAD|HAVE)_.*|GC_.*(ADD|INCR)3|GC_FAST_M_AO_STORE|GC_CAN_SAVE_CALL_STACKS'
private+='|GC_ATTR_EXPLICIT'

# preprocess INCLUDE_DIR FLAG...: the C headers, then standard input.
preprocess() {
    { include "${c_headers[@]}" && cat; } | cc -I"$1" "${@:2}" -E -P -
}

# declared INCLUDE_DIR FLAG...: every function, variable, type and enumerator.
declared() {
    preprocess "$@" </dev/null | grep -oE '\bGC_\w+' | sort -u | grep -vxE "$absent"
}

# macros INCLUDE_DIR FLAG...: every macro, as "NAME(PARAMETERS) BODY".
macros() {
    include "${c_headers[@]}" "${cxx_headers[@]}" | c++ -xc++ -I"$1" "${@:2}" -E -dM - |
        sed -nE 's/^#define (GC_\w+|\w+ GC_\w+$)/\1/p' | grep -vE "^($private)[ (]" | sort
}

# The output of layout.cc, for every name that libgc declares and every constant that it defines.
layout() {
    include "${c_headers[@]}" "${cxx_headers[@]}" >"$scratch/all.h"
    {
        sed -E 's/.*/TYPE(&);/' "$scratch/declared"
        sed -nE 's/^GC_[A-Z]+_[A-Z_]+$/VALUE(&);/p' "$scratch/declared"
        sed -nE 's/^(GC_\w+) (\(|[0-9]|GC_TMP).*/VALUE(\1);/p' "$scratch/macros"
    } >"$scratch/names.h"
    c++ -std=c++11 -w -I"$1" "${@:2}" -I"$scratch" "$here/layout.cc" -o "$scratch/layout"
    "$scratch/layout"
}

# For each of libgc's macros: that it exists, and which of the library's names it expands to.
# Those of gc_inline.h reach theirs through inline functions, and cpp.cc runs them.
expansions() {
    macros "$@" | grep -oE '^\w+' | grep -Fx -f <(grep -oE '^\w+' "$scratch/macros")
    grep -oE '^\w+\([^)]*\)|^[a-z]\w+' "$scratch/macros" |
        grep -vE '^GC_(FAST_MALLOC|MALLOC_\w*WORDS|CONS)' | sed 's/.*/@ "&" &/' | preprocess "$@" |
        awk 'NR == FNR { known[$0]; next }
             sub(/^@ /, "") {
                 line = $1
                 sub(/^"[^"]*"/, "")
                 for (; match($0, /GC_[A-Za-z0-9_]+/); $0 = substr($0, RSTART + RLENGTH))
                     if ((name = substr($0, RSTART, RLENGTH)) in known && name != "GC_word")
                         print line, name
             }' "$scratch/declared" - | sort
}

compare() {
    local view facts=0
    declared "$theirs" "$@" >"$scratch/declared"
    macros "$theirs" "$@" >"$scratch/macros"
    for view in layout expansions; do
        "$view" "$theirs" "$@" >"$scratch/libgc"
        "$view" "$ours" "$@" >"$scratch/gleaner"
        [ -s "$scratch/libgc" ] || fail "no $view to compare"
        diff -u "$scratch/libgc" "$scratch/gleaner" || fail "$view: different with flags: $*"
        facts=$((facts + $(wc -l <"$scratch/libgc")))
    done
    echo "ok: $facts facts agree with libgc ${*:1:2}"
}

check_build_mode
for compiler in gcc clang x86_64-w64-mingw32-gcc; do
    check_compiler "$compiler" c89 c11
done
check_compiler g++ c++98 c++11 c++14 c++17 c++20
check_compiler clang++ c++98 c++11 c++14 c++17 c++20
check_compiler x86_64-w64-mingw32-g++ c++98 c++20

# Gleaner's own headers, if those are the ones installed there, have a parts directory.
if ! grep -qs 'GC_TMP_VERSION_MINOR 2' "$theirs/gc/gc_version.h" || [ -d "$theirs/gc/parts" ]; then
    echo "skipped: libgc 8.2's headers are not in $theirs"
    exit 0
fi
read -ra all_settings <<<"${settings//$'\n'/ }"
compare
compare -DGC_THREADS "${all_settings[@]}"
compare -DGC_DEBUG -DGC_DONT_GC
compare -DGC_DEBUG_REPLACEMENT -DGC_LINUX_THREADS -DGC_NO_THREAD_REDIRECTS
