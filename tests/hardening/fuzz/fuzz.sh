#!/bin/bash
# Runs libFuzzer on each target. Start it in the build directory. An input that fails is left in
# fuzz/findings; once the fault is mended, move it to the target's corpus beside this script.
# usage: fuzz.sh SECONDS [TARGET...]
set -u
corpus=$(dirname "$0")/corpus seconds=${1?}
shift
(($#)) || set -- "$corpus"/*

failed=0
for target in "${@##*/}"; do
    fuzzer=(fuzz/parsers -max_len=6000)
    [[ $target == calls ]] && fuzzer=(GC_VERIFY=1 GC_ENABLE_INCREMENTAL=1 fuzz/calls -max_len=256 -entropic=0)
    mkdir -p "fuzz/corpus/$target" fuzz/findings
    if env FUZZ_TARGET="$target" "${fuzzer[@]}" -max_total_time="$seconds" -timeout=20 \
        -artifact_prefix="fuzz/findings/$target-" "fuzz/corpus/$target" "$corpus/$target" \
        >"fuzz/$target.log" 2>&1; then
        echo "PASS $target: $(tail -n 1 "fuzz/$target.log")"
    else
        echo "FAIL $target"
        tail -n 40 "fuzz/$target.log" | cut -c -200
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) passed, $failed failed"
((failed == 0))
