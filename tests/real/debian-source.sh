#!/usr/bin/env bash
# debian-source.sh PACKAGE: unpacks Debian's source package as ./PACKAGE. It asks the mirror that
# the system uses, through a private index, so it needs no privilege and changes no setting.
set -euo pipefail
package=$1
index=$PWD/$package.apt
trap 'rm -rf "$index"' EXIT
mkdir -p "$index/lists/partial"

# shellcheck disable=SC2016 # The fields are apt's to expand.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Identifier: Packages' \
    'Label: Debian' | sort -u >"$index/sources.list"
apt=(apt-get -qq -o Dir::Etc::SourceList="$index/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$index/lists" -o Dir::Cache="$index")
"${apt[@]}" update
(cd "$index" && "${apt[@]}" source --download-only "$package")
dpkg-source --no-copy --extract "$index"/*.dsc "$package"
