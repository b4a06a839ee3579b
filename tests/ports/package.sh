#!/bin/bash
# package.sh [EMULATOR]: installs the build in the current directory under a DESTDIR, builds a
# program against it in each way that a user would, runs them, and uninstalls.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
emulator=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root

configured() {
    make -s --no-print-directory show --eval "show: ; @echo \$($1)"
}

read -ra cc < <(configured CC)
libdir=$root$(configured libdir) suffix=$(configured EXEEXT)

run() {
    LD_LIBRARY_PATH=$libdir WINEPATH=$root$(configured bindir) "${emulator[@]}" "$1$suffix" \
        >"$scratch/output"
    grep -q '^ok' "$scratch/output"
}

# with_pkg_config [--static]
with_pkg_config() {
    local flags
    read -ra flags < <(PKG_CONFIG_LIBDIR=$libdir/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
        pkg-config "$@" --cflags --libs bdw-gc)
    "${cc[@]}" "$@" -w -o "$scratch/user$suffix" "$here/user.c" "${flags[@]}"
    run "$scratch/user"
}

with_cmake() {
    local system=Linux
    [ -z "$suffix" ] || system=Windows
    cat >"$scratch/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.13)
project(user C)
find_package(BDWgc 8.2 REQUIRED)
add_executable(user "$here/user.c")
target_link_libraries(user BDWgc::gc)
END
    CC=${cc[*]} CFLAGS=-w cmake -S "$scratch" -B "$scratch/cmake" -DCMAKE_SYSTEM_NAME=$system \
        -DCMAKE_PREFIX_PATH="$root$(configured prefix)"
    cmake --build "$scratch/cmake"
    run "$scratch/cmake/user"
}

make -s install DESTDIR="$root"
with_pkg_config
with_pkg_config --static
with_cmake
make -s uninstall DESTDIR="$root"
if find "$root" ! -type d | grep .; then
    echo "uninstalling left the above" >&2
    exit 1
fi
echo ok
