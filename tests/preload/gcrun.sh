#!/bin/bash
# gcrun.sh CASE: checks on gcrun. `gcrun.sh run ARGUMENT...` is gcrun itself.
set -eu -o pipefail

gcrun=$BUILD/gcrun
[[ $1 == run ]] && exec "$gcrun" "${@:2}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS REGEX COMMAND...
expect() {
    local status=0 output
    output=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output =~ $2 ]] && return
    echo "${*:3} ended with $status, not $1 and $2, after printing: $output"
    exit 1
}

# shellcheck disable=SC2016 # The inner shell expands them.
passes_everything_through() {
    expect 0 '^<><a b><--mode>$' "$gcrun" printf '<%s>' '' 'a b' --mode
    expect 0 '^sh$' "$gcrun" -- sh -c 'echo $0'
    expect 42 '^$' "$gcrun" sh -c 'exit 42'
    expect 143 '' "$gcrun" sh -c 'kill -TERM $$'
    expect 0 "^$(grep '^Sig[BI]' /proc/self/status)\$" "$gcrun" grep '^Sig[BI]' /proc/self/status
    expect 0 'libgc-preload.so:libm.so.6$' env LD_PRELOAD=libm.so.6 "$gcrun" printenv LD_PRELOAD
    echo 'echo plain' >script && chmod +x script
    expect 0 '^plain$' "$gcrun" ./script
}

sets_settings() {
    expect 0 '^quarantine$' "$gcrun" --mode quarantine printenv GC_MODE
    expect 0 '^64M$' env GC_MAXIMUM_HEAP_SIZE=1G "$gcrun" --maximum-heap-size=64M \
        printenv GC_MAXIMUM_HEAP_SIZE
    expect 0 '^/.*/log$' "$gcrun" --log-file=log printenv GC_LOG_FILE
    expect 0 '^1$' "$gcrun" --verify printenv GC_VERIFY
}

prints_statistics() {
    expect 0 ': [1-9][0-9]* collections.* [1-9][0-9]* pauses.* [1-9][0-9]{8} bytes of leaks' \
        "$gcrun" --stats "$BUILD/tests/preload/client" client.has_one_collector
    # ls closes its standard error in an exit handler.
    expect 0 ': 0 collections' "$gcrun" --stats ls
    expect 0 '^$' "$gcrun" ls
}

explains_mistakes() {
    expect 125 'collect, ignore-free, quarantine, leaks' "$gcrun" --mode=bogus true
    expect 125 'collect, ignore-free' "$gcrun" --mode
    expect 125 'unknown option --bogus.* --mode,.* --stats' "$gcrun" --bogus true
    expect 125 'expected a size' "$gcrun" --collect-every=lots true
    expect 125 'usage' "$gcrun" --stats
    expect 125 'needs a file.*--stats is an option' "$gcrun" --profile --stats true
    cp "$(type -P true)" precious
    expect 125 'needs a file.*precious is a program' "$gcrun" --trace precious true
    expect 0 '^$' ./precious
    expect 125 'a file each' "$gcrun" --trace same --profile same true
    expect 125 'dotnet has no' "$gcrun" --dotnet --profile heap true
    expect 125 'needs --mode=leaks' "$gcrun" --leak-exit-status 9 true
    expect 0 ' 0 blocks lost' env GC_MODE=leaks "$gcrun" --leak-exit-status 9 true
    expect 0 'GC_MODE.*collect, ignore-free' env GC_MODE=bogus "$gcrun" true
}

explains_programs() {
    expect 127 'no-such-program: command not found' "$gcrun" no-such-program
    expect 127 'No such file' "$gcrun" ./missing
    expect 126 'directory' "$gcrun" /
    touch data
    expect 126 'Permission denied' "$gcrun" ./data
    cp "$(type -P true)" privileged && chmod u+s privileged
    expect 126 'set-uid' "$gcrun" ./privileged
    echo 'int main(void) { return 0; }' | ${CC:-cc} -static -x c -o static -
    expect 126 'statically linked' "$gcrun" ./static
    echo "#! $PWD/static -x" >script && chmod +x script
    expect 126 'statically linked' "$gcrun" ./script
}

documents_every_option() {
    expect 0 '^gcrun .* [0-9]+\.' "$gcrun" --version
    expect 0 '--mode' "$gcrun" --help
    tr -d "\\\\" <"$SOURCE/src/gcrun/gcrun.1" >manual
    for option in $("$gcrun" --help | grep -oE '^  --[a-z-]+'); do
        expect 0 . grep -e "$option" manual
    done
}

finds_its_libraries() {
    mkdir -p moved/.libs
    cp "$gcrun" moved
    cp "$BUILD/.libs/libgc-preload.so" moved/.libs
    touch moved/.libs/libgc-dotnet.so
    expect 0 '/moved/.libs/libgc-preload.so$' moved/gcrun printenv LD_PRELOAD
    expect 1 '^[^:]*/moved/.libs/libgc-dotnet.so$' \
        env -u LD_PRELOAD moved/gcrun --dotnet printenv DOTNET_GCPath LD_PRELOAD
    MAKEFLAGS='' make -s -C "$BUILD" DESTDIR="$PWD/staged" install-binPROGRAMS \
        install-libLTLIBRARIES lib_LTLIBRARIES=libgc-preload.la >/dev/null 2>&1
    expect 0 '/staged/.*/libgc-preload.so$' "$(find staged -name gcrun)" printenv LD_PRELOAD
}

"$1"
echo ok
