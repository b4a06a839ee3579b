#!/usr/bin/env bash
# git.sh RUNNER...: makes a history, packs it on two threads, clones it and reads it back.
set -euo pipefail
git=("$@" git -c user.name=Test -c user.email=test@example.invalid -c pack.threads=2)
export GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE='1000000000 +0000' GIT_COMMITTER_DATE='1000000000 +0000'

rm -rf origin clone
"${git[@]}" init --quiet --initial-branch=main origin
head -n 10000 ../words.txt | split -l 250 - origin/x
for letter in a b c d e f; do
    sed -i "/^$letter/s/ /-/" origin/x*
    "${git[@]}" -C origin add .
    "${git[@]}" -C origin commit --quiet --message="Join words after $letter"
done
"${git[@]}" -C origin gc --quiet
"${git[@]}" clone --quiet --no-local origin clone
"${git[@]}" -C clone fsck --strict
"${git[@]}" -C clone log --patch --word-diff
"${git[@]}" -C clone blame xaa
"${git[@]}" -C clone grep --threads=2 -E 'q.*q.*q'
