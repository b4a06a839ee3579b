#!/bin/bash
# check.sh PORT...: builds each port in ports/PORT, and runs its tests. Start it in a native build
# directory, by `make check-ports`. It installs the toolchains that it lacks.
#
# A PORT is windows, aarch64 or musl; or clang or ubsan, which are native. With QUICK=1 only a few
# tests are built and run, and the workloads are smaller.
set -uo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
native=$PWD
unset MAKEFLAGS MFLAGS MAKELEVEL

quick_programs=(tests/model/model tests/linked/portable)
quick_runs=('model: model '{1,2} 'model: GC_SCHEDULE=' 'linked: portable '{registers,roots,strangers}.)
# The programs that suit a sanitizer or another compiler, and have no script between.
native_runs=('model: ' 'linked: portable ')

need() {
    "$source/quickstart" need "$@"
}

# Each of these sets `configuration` and perhaps `emulator`, and adds to the quick lists.

prepare_windows() {
    need x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64 wine /usr/lib/wine/wine64=wine64 cmake || return
    configuration=(--host=x86_64-w64-mingw32) emulator=(wine) suffix=.exe
    quick_programs+=(tests/ports/on-windows) quick_runs+=(on-windows)
    quick_libraries=(tests/ports/library.la)
    export WINEPREFIX=$native/ports/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
    local dll
    for dll in libwinpthread-1.dll libstdc++-6.dll; do
        WINEPATH="$(dirname "$(x86_64-w64-mingw32-gcc -print-file-name=$dll)");${WINEPATH:-}"
    done
    export WINEPATH=$PWD/.libs\;$WINEPATH
    # The server and its services last for all the runs, and must not hold this script's output.
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill' EXIT
    { wineserver --persistent=60 && wineboot; } </dev/null >/dev/null 2>&1 &
    booting=$!
}

prepare_aarch64() {
    need aarch64-linux-gnu-gcc=gcc-aarch64-linux-gnu qemu-aarch64=qemu-user cmake \
        /usr/aarch64-linux-gnu/include/stdio.h=libc6-dev-arm64-cross || return
    configuration=(--host=aarch64-linux-gnu) emulator=(qemu-aarch64)
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    quick_programs+=(tests/ports/on-aarch64) quick_runs+=(on-aarch64)
}

prepare_musl() {
    need musl-gcc=musl-tools cmake || return
    configuration=(CC=musl-gcc)
    quick_programs+=(tests/ports/static tests/preload/preloaded)
    quick_runs+=('ports: static' 'preload: preloaded '{family,pointers}.)
}

prepare_clang() {
    need clang cmake || return
    configuration=(CC=clang CXX=clang++)
}

prepare_ubsan() {
    # libtool may drop the flag from a link, but not from the compiler's name.
    configuration=("CC=gcc -fsanitize=undefined -fno-sanitize-recover=all" CXX=no)
    quick_runs+=('linked: portable '{allocation,kinds,typed,links}.)
    optimization=-O1
}

build() {
    [ -f Makefile ] || "$source/configure" "${configuration[@]}" CFLAGS="$optimization" || return
    local make=(make -j"$(nproc)")
    if [ -n "${QUICK:-}" ]; then
        "${make[@]}" libgc.stamp "${quick_programs[@]/%/$suffix}" "${quick_libraries[@]}"
    else
        "${make[@]}" && "${make[@]}" check RUN_FLAGS='--list model:' EMULATOR="${emulator[*]}"
    fi
}

run_tests() {
    local filters=()
    [ "$port" != ubsan ] || filters=("${native_runs[@]}")
    [ -z "${QUICK:-}" ] || filters=("${quick_runs[@]}")
    CC=$(sed -n 's/^CC = //p' Makefile) "$source/tests/run" --suffix "$suffix" \
        --emulator "${emulator[*]}" --timeout 180 "${filters[@]}"
}

# A workload must give the native checksum, in at most twice the native heap and a little more. All
# of them allocate more than that, so a port that did not collect would fail.
check_workload() {
    local scale=0.2 expected=$native/ports/$1.expected
    [ -z "${QUICK:-}" ] || scale=0.05
    LD_LIBRARY_PATH=$native/.libs GC_PRINT_STATS=1 GC_SCHEDULE=full \
        "$native/bench/workloads" "$1" $scale >"$expected" 2>&1 || return
    local kib
    kib=$(grep -o 'heap [0-9]* KiB' "$expected" | cut -d ' ' -f 2 | sort -n | tail -n 1)
    LD_LIBRARY_PATH=.libs GC_MAXIMUM_HEAP_SIZE=$((2 * ${kib:-8192} + 8192))K \
        timeout 180 "${emulator[@]}" "bench/workloads$suffix" "$1" $scale >workload.log 2>&1 &&
        grep -qF "$(grep '^checksum' "$expected")" workload.log
}

check_workloads() {
    local name status=0
    quietly make -j"$(nproc)" "bench/workloads$suffix" || return
    for name in $(LD_LIBRARY_PATH=$native/.libs "$native/bench/workloads" --list); do
        check_workload "$name" && continue
        echo "FAIL workload $name" && tail workload.log
        status=1
    done
    return $status
}

quietly() {
    "$@" </dev/null >step.log 2>&1 && return
    echo "FAIL $*" && tail -n 40 step.log
    return 1
}

check_port() {
    local port=$1 configuration=() emulator=() quick_libraries=() suffix='' optimization=-O2
    local booting='' status=0
    mkdir -p "ports/$port" && cd "ports/$port" && "prepare_$port" && quietly build || return
    [ -z "$booting" ] || wait "$booting"
    run_tests || status=1
    if [ "$port" != ubsan ] && [[ $port != clang || -z ${QUICK:-} ]]; then
        check_workloads || status=1
        quietly "$source/tests/ports/package.sh" "${emulator[@]}" || status=1
    fi
    return $status
}

failures=()
for port in "$@"; do
    if ! declare -F "prepare_$port" >/dev/null; then
        echo "check.sh: $port is not one of windows, aarch64, musl, clang and ubsan" >&2
        exit 2
    fi
    echo "== $port"
    (check_port "$port") || failures+=("$port")
done
[ ${#failures[@]} = 0 ] || { echo "These ports failed: ${failures[*]}" && exit 1; }
