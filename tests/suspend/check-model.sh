#!/bin/bash
# check-model.sh PRINT-TABLE: has spin check protocol.pml in each mode. Then it plants faults, one at
# a time, and checks that spin finds them.
set -euo pipefail

model=$(cd "$(dirname "$0")" && pwd)/protocol.pml
table=$("$1")
type -P spin >/dev/null || { echo "check-model needs spin, the model checker" >&2 && exit 1; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# explore MODE [SED-SCRIPT]: leaves the verifier's report in the file `report`.
explore() {
    sed -e "${2:-}" <<<"$table" >table.pml
    sed -e "${2:-}" "$model" >protocol.pml
    spin -DMODE="$1" -a protocol.pml
    ${CC:-cc} -O1 -w -DSAFETY -DNOFAIR -o pan pan.c
    ./pan -n -m1000000 -w22 >report
}

for mode in PREEMPTIVE COOPERATIVE HYBRID; do
    explore $mode
    if ! grep -q 'errors: 0' report || grep -qE 'too small|not completed' report; then
        cat report
        exit 1
    fi
    echo "$mode: no fault in $(awk '/states, stored/ { print $1 }' report) states"
done

# plant FAULT SYMPTOM MODE SED-SCRIPT
plant() {
    explore "$3" "$4"
    grep -q "^pan:1: $2" report || { echo "$1: not found" >&2 && cat report && exit 1; }
    echo "$1: found"
}

plant "a held thread leaves its region" 'assertion violated' COOPERATIVE \
    '/THREAD_HELD && event == EVENT_UNBLOCK/s/DUTY_WAIT/DUTY_NONE/'
plant "a parked thread is not woken" 'invalid end state' COOPERATIVE \
    's/ || duty == DUTY_WAKE//'
plant "a signal chases a thread into its call" 'assertion violated.*\(in_call\|pending\)' HYBRID \
    's/-> !being_signalled\[me\]/-> skip/'
