#!/bin/bash
# Runs the soak test in every mode, side by side. Start it in the build directory.
# usage: soak.sh SECONDS PERCENT_OF_A_PROCESSOR
set -u
seconds=${1?} percent=${2?}
export BUILD=$PWD

modes=(GC_SUSPEND={preemptive,cooperative,hybrid}\ GC_SCHEDULE={auto,full,minor,concurrent}{,\ GC_MODE={collect,ignore-free,quarantine}})
share=$((percent * 10000 / ${#modes[@]}))e-6

soak() {
    local settings allocator=GC_malloc output
    read -ra settings <<<"$1"
    if [[ $1 == *GC_MODE* ]]; then
        settings+=("LD_PRELOAD=$BUILD/.libs/libgc-preload.so") allocator=malloc
    fi
    if output=$(timeout --kill-after 5 $((seconds + 300)) \
        env "${settings[@]}" tests/hardening/soak "$allocator" "$seconds" "$share" 2>&1); then
        echo "PASS $1: ${output%$'\n'ok}"
    else
        echo "FAIL $1: status $?: $output"
        return 1
    fi
}

jobs=()
for mode in "${modes[@]}"; do
    soak "$mode" &
    jobs+=($!)
done
failed=0
for job in "${jobs[@]}"; do
    wait "$job" || failed=$((failed + 1))
done
echo "$((${#modes[@]} - failed)) passed, $failed failed"
((failed == 0))
