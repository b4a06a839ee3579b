#!/usr/bin/env bash
# Associative arrays, expansions and subshells, on the first lines of a file.
set -euo pipefail
declare -A endings
mapfile -t -n 1500 lines <"$1"
for number in "${!lines[@]}"; do
    read -ra words <<<"${lines[number]}"
    for word in "${words[@]}"; do
        endings[${word:0:2}]+=${word: -1}
    done
    if ((number % 100 == 0)); then
        printf '%s\n' "$(printf '%s-' "${words[@]^^}" | tr -d AEIOU)"
    fi
done
for start in "${!endings[@]}"; do
    echo "$start ${endings[$start]//[aeiou]/}"
done | sort
