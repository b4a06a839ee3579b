#!/usr/bin/env bash
# tar.sh RUNNER...: archives a tree through gzip, unpacks it and compares.
set -euo pipefail
rm -rf tree copy
mkdir copy
for branch in {1..20}; do
    mkdir -p "tree/$branch"
    sed -n "$branch~40p" ../words.txt | split -l 20 - "tree/$branch/"
done
"$@" tar --create --gzip --sort=name --mtime=@0 --owner=0 --group=0 --file=tree.tgz tree
"$@" tar --extract --file=tree.tgz --directory=copy
diff --recursive tree copy/tree
"$@" tar --list --verbose --file=tree.tgz
