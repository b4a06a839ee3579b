"""`make check-programs`: ordinary programs, on libc's malloc and with Gleaner preloaded."""

import sys

from harness import Case, Variant, main


def on_text(name: str, needs: str, command: str, quick: bool = False, kib: int = 2048) -> Case:
    return Case(name, needs, command, "words.txt", quick, interval=kib << 10)


def packer(name: str, needs: str, options: str, quick: bool = False) -> Case:
    round_trip = f"$run {name} -T2 {options} <{TEXT} | tee packed | $run {name} -d | cmp - {TEXT}"
    return on_text(name, needs, f"{round_trip}; cksum packed", quick, kib=64)


TEXT = "../words.txt"
OURS = "$here/programs"
PYTHON = f"{sys.executable} {OURS}/anagrams.py {TEXT}"
SED = r"sed -E 's/(\w+) (\w+)/\2 \u\1/; /(\w)\1\1/d; /q/{N;G}; /z/h'"
SORTS = "$run sort --parallel=2 -S 32M | $run sort -S 100K -r -k 1.2"

CASES = [
    on_text("python3", "python3", f"$run {PYTHON}", quick=True),
    on_text("python3-malloc", "python3", f"$run PYTHONMALLOC=malloc {PYTHON}"),
    on_text("perl", "perl", f"$run perl {OURS}/pairs.pl {TEXT}", quick=True),
    on_text("ruby", "ruby", f"$run ruby {OURS}/fibers.rb {TEXT}"),
    on_text("lua", "lua5.4", f"$run lua5.4 {OURS}/trie.lua {TEXT}"),
    on_text("bash", "bash", f"$run bash {OURS}/arrays.sh {TEXT}", quick=True, kib=256),
    on_text("node", "node=nodejs", f"$run node {OURS}/workers.js {TEXT}", quick=True),
    on_text("awk", "gawk", f"$run gawk -f {OURS}/concordance.awk {TEXT}", kib=512),
    on_text("sed", "sed", f"$run {SED} {TEXT}", kib=512),
    on_text("jq", "jq", f"$run jq -cnRf {OURS}/groups.jq {TEXT}"),
    on_text("sort", "sort=coreutils", f"tr ' ' '\\n' <{TEXT} | {SORTS}", quick=True, kib=64),
    on_text("git", "git", f"bash {OURS}/git.sh $run", quick=True),
    on_text("tar", "tar", f"bash {OURS}/tar.sh $run", kib=16),
    packer("xz", "xz=xz-utils", "-1 --block-size=128KiB", quick=True),
    packer("zstd", "zstd", "-9 -B512K"),
    Case(
        "gcc",
        "gcc",
        f"$run gcc -O2 -g {OURS}/queens.c; cksum a.out; ./a.out",
        quick=True,
        interval=512 << 10,
    ),
    Case("g++", "g++", f"$run g++ -O2 -S -o - {OURS}/index.cc", interval=4 << 20),
    Case("clang", "clang g++", f"$run clang -O2 -S -o - {OURS}/index.cc", interval=4 << 20),
    Case("make", "make", f"$run make -j2 -Otarget -f {OURS}/graph.mk | sort", interval=128 << 10),
    Case("sqlite3", "sqlite3", f"$run sqlite3 -bail <{OURS}/orders.sql", quick=True),
    Case("gdb", "gdb", f"$run gdb -nx -batch -x {OURS}/queens.gdb ../queens", "queens"),
    Case(
        "java",
        "javac=default-jdk-headless",
        f"$run java -XX:-UsePerfData -Xmx128m {OURS}/Buffers.java",
        quick=True,
        interval=8 << 20,
    ),
    on_text("redis", "redis-server", f"bash {OURS}/redis.sh $port $run", quick=True),
    on_text("nginx", "nginx curl wrk", f"bash {OURS}/nginx.sh $port $run", quick=True, kib=8192),
]

# By default a program that frees what it allocates may well never need a collection.
VARIANTS = [Variant("default", least_cycles=0), Variant("stress", least_cycles=4, stress=True)]

if __name__ == "__main__":
    sys.exit(main(CASES, VARIANTS, "LD_PRELOAD", ".libs/libgc-preload.so"))
