#!/bin/bash
# output.sh CASE [ARGUMENT]: checks on what the collector prints, and on what it does not.
set -eu -o pipefail

programs=$BUILD/tests/linked
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
log=$scratch/log

fail() {
    echo "failed: $1"
    tail -n 30 "$log"
    exit 1
}

# Runs a case, which must pass, and keeps its standard error in $log.
capture() {
    local status=0 output
    output=$("$programs/$1" "$2" 2>"$log") || status=$?
    ((status == 77)) && echo "$output" && exit 77
    [[ $status == 0 && $output == ok ]] || fail "$2 ended with status $status and printed: $output"
}

silent() {
    capture portable scale.wide_array
    [[ ! -s $log ]] || fail "the collector spoke unasked"
}

# The variable $1 has been given a value that cannot be read.
bad_setting() {
    capture portable settings.defaults
    [[ $(wc -l <"$log") == 1 ]] || fail "expected one line"
    grep -q "^gleaner: .*$1" "$log" || fail "expected the name $1"
}

log_file() {
    echo earlier >"$scratch/file"
    GC_PRINT_STATS=1 GC_LOG_FILE=$scratch/file capture portable settings.defaults
    [[ ! -s $log ]] || fail "the log went to standard error"
    log=$scratch/file
    [[ $(head -n 2 "$log") == $'earlier\ngleaner: version'* ]] || fail "the log was not appended"
    grep -q '^gleaner: cycle [0-9].*full' "$log" || fail "no full cycle was logged"
}

# Runs tracking case $1, and succeeds if schedule $2 was used after the upset.
uses_schedule() {
    GC_PRINT_STATS=1 GC_SCHEDULE=$2 capture on-linux "tracking.$1"
    sed -i '1,/^upset$/d' "$log"
    grep -q '^gleaner: cycle' "$log" || fail "no cycle was logged"
    awk -v wanted="$2" '/^gleaner: cycle/ && match($0, /full|minor|concurrent/) {
        found = found || substr($0, RSTART, RLENGTH) == wanted
    } END { exit !found }' "$log"
}

# Only a kernel that lacks write tracking, or a sandbox that refuses it, excuses its absence.
require_tracking() {
    "$programs/on-linux" tracking.is_offered >"$log" || { cat "$log" && exit 77; }
}

tracking_survives() {
    require_tracking
    for schedule in minor concurrent; do
        uses_schedule "$1" "$schedule" || fail "no $schedule cycle"
    done
}

tracking_refused() {
    if uses_schedule refused_from_the_start minor; then
        fail "a minor cycle without write tracking"
    fi
    GC_PRINT_STATS=1 GC_SCHEDULE=minor capture on-linux tracking.refused_from_the_start
    grep -Eqi '^gleaner: .*(tracking|userfaultfd)' "$log" || fail "the log does not say why"
}

"$@"
echo ok
