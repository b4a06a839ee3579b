#!/bin/bash
# tools.sh TOOL: the collector on its default settings under gdb, Valgrind or AddressSanitizer,
# or linked statically. A tool that is missing, or cannot run any program here, skips the test.
set -eu -o pipefail

read -ra compiler <<<"${CC:-cc}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
portable=$BUILD/tests/linked/portable

skip() {
    echo "$1"
    exit 77
}

# Builds $scratch/program from the cases on roots and threads, with these flags.
build() {
    "${compiler[@]}" -std=gnu11 -O1 -I"$SOURCE/include" -I"$BUILD/include" -I"$SOURCE" -pthread \
        "$SOURCE"/tests/support/{test,system,cases,watch}.c "$SOURCE"/tests/linked/{roots,threads,strangers}.c \
        "$@" -o "$scratch/program"
}

require_flag() {
    echo 'int main(void) { return 0; }' >"$scratch/empty.c"
    if ! "${compiler[@]}" "$1" "$scratch/empty.c" -o "$scratch/empty" || ! "$scratch/empty"; then
        skip "$1 does not work here"
    fi
}

# Runs the command once for each of a few cases, every one of which must print "ok".
run_cases() {
    local name
    for name in "${cases[@]}"; do
        if ! "$@" "$name" >"$scratch/output" 2>&1 || ! grep -qx ok "$scratch/output"; then
            echo "failed: $* $name"
            cat "$scratch/output"
            exit 1
        fi
    done
}

cases=(roots.stack roots.static_data threads.stack_of_another_thread threads.thread_locals)
case $1 in
gdb)
    gdb -nx -batch -ex run --args true 2>&1 | grep 'exited normally' >/dev/null || skip "no gdb"
    # Were gdb to stop at a signal, the program would never get as far as "ok".
    cases=(threads.stack_of_another_thread registers.general)
    run_cases gdb -nx -q -batch -iex 'set print thread-events off' -ex run --args "$portable"
    ;;
valgrind)
    valgrind -q true || skip "no Valgrind"
    cases=(roots.uninitialized_words threads.stack_of_another_thread)
    run_cases valgrind -q --error-exitcode=1 "$portable"
    ;;
asan)
    export ASAN_OPTIONS=detect_leaks=0
    require_flag -fsanitize=address
    build -fsanitize=address -L"$BUILD/.libs" -Wl,-rpath,"$BUILD/.libs" -lgc
    cases+=(strangers.that_never_call_the_collector threads.frames_above_do_blocking)
    for fake_stacks in 0 1; do
        run_cases env "ASAN_OPTIONS=$ASAN_OPTIONS:detect_stack_use_after_return=$fake_stacks" \
            "$scratch/program"
    done
    ;;
lsan)
    require_flag -fsanitize=address
    build -fsanitize=address -L"$BUILD/.libs" -Wl,-rpath,"$BUILD/.libs" -lgc
    cases=(roots.objects_hold_blocks_from_malloc)
    run_cases "$scratch/program"
    ;;
static)
    require_flag -static
    [[ -f $BUILD/.libs/libgc.a ]] || skip "the static library is disabled"
    build -static "$BUILD/.libs/libgc.a"
    cases+=(threads.keys)
    run_cases "$scratch/program"
    ;;
*) exit 2 ;;
esac
echo ok
