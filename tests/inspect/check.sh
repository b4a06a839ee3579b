#!/bin/bash
# check.sh linked|preloaded CHECK [ARGUMENT]: inspects a program, and judges the answer.
set -u
way=$1 check=$2
shift 2
here=$BUILD/tests/inspect
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

if [[ $way == linked ]]; then
    program=$here/linked preload=() leaks=GC_FIND_LEAK=1
else
    program=$here/plain preload=("LD_PRELOAD=$BUILD/.libs/libgc-preload.so") leaks=GC_MODE=leaks
fi

fail() {
    cat out
    echo "$*"
    exit 1
}

need() {
    command -v "$1" >/dev/null || { echo "$1 is not installed" && exit 77; }
}

# run VARIABLE=VALUE... CASE [ARGUMENT]: the output goes to `out`, and the status must be $status.
run() {
    local settings=()
    while [[ $1 == *=* ]]; do
        settings+=("$1")
        shift
    done
    { env "${preload[@]}" "${settings[@]}" "$program" "$@" 2>&1 | cat >out; } 2>/dev/null
    local actual=${PIPESTATUS[0]}
    ((actual == ${status:-0})) || fail "the status was $actual, not ${status:-0}"
}

# Each argument matches within a line, and those lines are adjacent.
expect() {
    local pattern=$1 line
    for line in "${@:2}"; do
        pattern+=".*\n.*$line"
    done
    grep -Pzq -- "$pattern" out || fail "expected: $*"
}

refuse() {
    ! grep -Pq -- "$1" out || fail "did not expect: $1"
}

compile() {
    local compiler
    read -ra compiler <<<"${CC:-cc}"
    "${compiler[@]}" -g -I"$SOURCE" -I"$SOURCE/include" -pthread "$@" || exit
}

leaks_are_grouped() {
    need addr2line
    local line
    line=$(grep -n 'the line of lose_blocks' "$SOURCE/tests/inspect/leaky.c" | cut -d: -f1)
    run "$leaks" mixed
    expect ' direct leak of 7000 bytes in 7 blocks' "lose_blocks at .*leaky.c:$line\b" 'mixed at' 'main at'
    expect ' direct leak of 24 bytes in 1 block,' 'make_list at' 'lose_list at'
    expect 'indirect leak of 216 bytes in 9 blocks' 'make_list at' 'lose_list at'
    expect ' direct leak of 50 bytes' lose_ring
    expect 'indirect leak of 50 bytes' lose_ring
    [[ $(grep -Po '(?<= direct leak of )\d+' out | xargs) == '3000000 7000 5000 2001 768 333 50 24 17' ]] ||
        fail 'the direct leaks are not as expected, largest first'
    expect '3015459 bytes in 25 blocks lost \(3015193 in 15 directly, 266 in 10 indirectly\)'
    refuse keep_and_free
}

leaks_set_the_status() {
    status=23 run "$leaks" GC_LEAK_EXIT_STATUS=23 mixed
    run "$leaks" GC_LEAK_EXIT_STATUS=23 clean
    refuse 'leak of'
    status=23 run "$leaks" GC_LEAK_EXIT_STATUS=23 GC_DONT_GC=1 clean
    expect 'cannot look for leaks'
}

leaks_of() {
    run "$leaks" "$1"
    expect "$2 bytes in $3 blocks lost"
}

# Valgrind divides the losses in the same way.
leaks_as_valgrind_finds() {
    need valgrind
    local theirs
    # The synonym finds musl's malloc, whose library has no soname.
    theirs=$(valgrind --leak-check=full --soname-synonyms=somalloc=NONE "$program" "$1" 2>&1 | tr -d , |
        sed -nE 's/.*(definitely|indirectly) lost: ([0-9]+) bytes in ([0-9]+) blocks/\2 in \3/p')
    [[ $theirs ]] || { echo 'valgrind does not run here' && exit 77; }
    run "$leaks" "$1"
    expect "\(${theirs/$'\n'/ directly, } indirectly\)"
}

leaks_through_odd_frames() {
    need addr2line
    run "$leaks" odd_frames
    expect '1505 bytes in 5 blocks' lose_blocks with_plain_frame with_alloca odd_frames 'main at'
    expect '201 bytes' lose_blocks with_aligned_frame with_alloca odd_frames 'main at'
    expect '110 bytes' lose_blocks 'in_signal_handler(.*\n.*    ){1,6} *odd_frames' 'main at'
}

leaks_through_a_reloaded_library() {
    run "$leaks" reloaded "$here/.libs"
    expect '301 bytes' lose_blocks with_plain_frame '' through_plugin reloaded 'main '
}

leaks_on_request() {
    run "$leaks" on_request
    expect 'round 1: 3'
    expect "round 2: $1"
    run on_request
    expect 'GC_report_leaks: .*not started with'
    expect 'round 1: -1'
}

leaks_after_streams_close() {
    status=9 run "$leaks" GC_LEAK_EXIT_STATUS=9 closing_streams
    expect '42 bytes in 1 block lost'
    expect 'still buffered'
}

leaks_without_names() {
    need strip
    run "$leaks" PATH=/nowhere mixed
    expect '7000 bytes' "lose_blocks in .*/${program##*/}\+0x"
    local original=$program offset
    strip -o stripped "$original"
    program=./stripped run "$leaks" mixed
    offset=$(grep -A1 '7000 bytes' out | grep -Po '^gleaner: +/.*/stripped\+\K0x.*')
    addr2line -fe "$original" "${offset:-0}" | grep -q lose_blocks || fail 'the offset is wrong'
}

leaks_of_a_deleted_program() {
    need addr2line
    cp "$program" copy
    program=./copy run "$leaks" deleting copy
    expect '42 bytes' 'lose_blocks at .*leaky.c' 'deleting at'
}

leaks_in_threads_end_at_their_start() {
    run "$leaks" threads
    expect '307692 bytes' lose_blocks lose_in_thread 'direct leak of 308 bytes'
}

leaks_when_the_last_thread_ends() {
    status=9 run "$leaks" GC_LEAK_EXIT_STATUS=9 outliving_main
    expect 'leak of 76\d\d\d bytes'
}

leaks_are_not_the_collectors() {
    run "$leaks" GC_PROFILE=heap GC_TRACE_FILE=trace changing_environment
    refuse 'leak of'
}

# What the last call has left on the stack lies where the frames of exit will be.
leaks_of_the_last_call() {
    local words
    for words in 1 2 3 4 6 8 12 16 24 32; do
        compile -O1 -x c -o last - <<END
#include <stdlib.h>
int main(void) { void *volatile frame[$words]; frame[0] = malloc(5); frame[0] = 0; }
END
        program=./last run "$leaks" unused
        expect '5 bytes in 1 block lost'
    done
}

names_of_cpp() {
    need addr2line
    program=$here/shelves run "$leaks" unused
    expect 'kept alive by shop::stock'
    expect 'std::map<\.\.\.>::operator\[\]' 'operator<<(\(std::map<\.\.\.>&, .*\))? at .*shelves.cc:\d'
}

# The collector is part of the program then, and must still leave its own frames out.
leaks_with_the_archive() {
    [[ -f $BUILD/.libs/libgc.a ]] || { echo 'the static library is disabled' && exit 77; }
    # The case that opens a library is left out, since the linker would warn of that.
    compile -DLINKED -DNO_LIBRARIES -Wl,--fatal-warnings -o archived "$@" \
        "$SOURCE"/tests/inspect/{subject,leaky,heaps}.c "$BUILD/.libs/libgc.a"
    program=./archived run "$leaks" mixed
    expect '7000 bytes in 7 blocks' 'lose_blocks ' 'mixed ' 'main '
}

# pprof_says TOOL live|total FILE: leaves lines of "FUNCTION BYTES" in `out`.
pprof_says() {
    local space=inuse_space
    [[ $2 == total ]] && space=alloc_space
    if [[ $1 == go ]]; then
        HOME=$scratch go tool pprof -top -unit=B -nodefraction=0 "-$space" "$program" "$3" 2>&1
    else
        google-pprof --text --show_bytes "--$space" "$program" "$3" 2>&1
    fi | sed 's/ (inline)$//' | awk '$2 ~ /%/ { print $NF, $1 + 0 }' >out
}

# weighs FUNCTION BYTES PERCENT
weighs() {
    awk -v name="$1" -v bytes="$2" -v slack="$3" '$1 == name { sum += $2 }
        END { exit !(sum >= bytes * (1 - slack / 100) && sum <= bytes * (1 + slack / 100)) }' out ||
        fail "$1 should have $2 bytes, within $3%"
}

# profile TOOL CASE: the slack is over five standard deviations.
profile() {
    need "$1"
    local garbage=allocate_freed
    [[ $2 == dropping ]] && garbage=allocate_dropped
    run GC_PROFILE=heap GC_PROFILE_INTERVAL=8K "$2"
    refuse gleaner
    pprof_says "$1" total heap
    weighs allocate_kept 16000000 12
    weighs "$garbage" 48000000 8
    weighs allocate_large 2000000 0
    pprof_says "$1" live heap
    weighs allocate_kept 16000000 12
    weighs allocate_large 1000000 0
    awk -v name="$garbage" '$1 == name && $2 > 100000 { exit 1 }' out || fail 'garbage is live'
}

profile_of_lists() {
    need go
    run GC_PROFILE=heap GC_PROFILE_INTERVAL=8K listing
    pprof_says go live heap
    weighs allocate_kept 1600000 40
}

profile_of_everything() {
    run GC_PROFILE=heap GC_PROFILE_INTERVAL=1 freeing asked
    cp asked out
    expect '\n400000: 16000000 \[400000: 16000000\] @ 0x'
    [[ $(awk '/^0: 0 / { sub(/\[/, ""); sum += $3 } END { print sum }' out) == 1200001 ]] ||
        fail 'the freed objects are miscounted'
}

# Nothing is freed, and the program lies at a fixed address.
profile_of_a_small_program() {
    need "$1"
    compile -no-pie -x c -o small - <<END
#include <stdlib.h>
void *volatile kept;
int main(void) { kept = malloc(500); }
END
    program=./small
    run GC_PROFILE=heap unused
    grep -q '^heap profile: 0: 0 ' heap || fail 'the first block should not be a sample'
    run GC_PROFILE=heap GC_PROFILE_INTERVAL=1 unused
    pprof_says "$1" total heap
    weighs main 500 0
}

unwritable() {
    status=137 run "$1=$scratch/no/file" killed
    expect "ignoring $1: cannot write to $scratch/no/file: No such file"
    mkfifo pipe
    for path in pipe /dev/stdout; do
        run "$1=$path" clean
        expect "ignoring $1: .*not a file"
    done
    run "$1=/dev/full" dropping
    [[ $(grep -c 'cannot write to /dev/full.*no space' out) == 1 ]] || fail 'expected one complaint'
}

# The pipe in `run` stays open until the orphan has ended.
children_keep_apart() {
    run GC_PROFILE=heap GC_TRACE_FILE=trace family "$program"
    [[ $(echo heap* trace*) =~ ^heap(\ heap\.[0-9]+){2}\ trace(\ trace\.[0-9]+){2}$ ]] ||
        fail "the files are" ./*
    grep -q ' \[2: 2000000\] \| \[1: 1000000\] ' heap || fail "the profile is not the parent's"
    grep -q '"pause"' trace || fail "the timeline is not the parent's"
}

timeline() {
    need python3
    [[ $1 == killed ]] && status=137
    run GC_TRACE_FILE=trace GC_PRINT_STATS=1 "$1"
    python3 "$SOURCE/tests/inspect/timeline.py" "$1" trace out || exit
}

why_alive() {
    run GC_RECORD_SITES=1 held "$1"
    local root
    case $1 in
    global) root="registry\+16 in .*/${program##*/}" ;;
    local) root='the stack of thread \d+, which is asking' ;;
    thread) root='the stack of thread \d+(?=\n)' ;;
    mapping) root='0x\w+, in an anonymous mapping' ;;
    far) expect '\(99961 more\)' && expect 'length 100001' && return ;;
    nowhere) expect 'is unreachable' && expect 'length 0' && return ;;
    esac
    expect "kept alive by $root" 'exact pointer to 0x\w+, 24 bytes, allocated by' make_holder
    expect 'at offset 8, interior pointer, \+24, into 0x\w+, 100 bytes' make_target make_holder
    expect 'length 2'
}

why_alive_from_gdb() {
    need gdb
    local setup=()
    [[ $way == preloaded ]] && setup=(-ex "set exec-wrapper env ${preload[0]}")
    gdb -nx -batch "${setup[@]}" -ex 'break ready_to_ask' -ex run \
        -ex 'print (long)GC_why_alive(target)' -ex kill --args "$program" held global >out 2>&1
    expect 'kept alive by registry\+16' 'exact pointer to' 'interior pointer' '= 2'
}

"$check" "$@"
echo ok
