"""`make check-programs`: ordinary programs, on libc's malloc and with Gleaner preloaded."""

import sys

from harness import Case, Variant, main


def on_text(name: str, needs: str, command: str, quick: bool = False) -> Case:
    return Case(name, needs, f"{command} ../words.txt", "words.txt", quick, interval=1 << 20)


def compiler(name: str, source: str, quick: bool = False) -> Case:
    command = f"$run {name} -O2 -S -o - $here/programs/{source}"
    return Case(name, name, command, quick=quick)


def script(name: str, needs: str, arguments: str = "", quick: bool = False) -> Case:
    command = f"bash $here/programs/{name}.sh {arguments} $run"
    return Case(name, needs, command, "words.txt", quick, interval=1 << 20)


PYTHON = f"{sys.executable} $here/programs/anagrams.py"
ROUND_TRIP = "$run {0} -T2 {1} -c ../words.txt | tee packed | $run {0} -dc | cmp - ../words.txt"

CASES = [
    on_text("python3", "python3", f"$run {PYTHON}", quick=True),
    on_text("python3-malloc", "python3", f"$run PYTHONMALLOC=malloc {PYTHON}"),
    on_text("perl", "perl", "$run perl $here/programs/pairs.pl", quick=True),
    on_text("ruby", "ruby", "$run ruby $here/programs/fibers.rb"),
    on_text("lua", "lua5.4", "$run lua5.4 $here/programs/trie.lua"),
    on_text("bash", "bash", "$run bash $here/programs/arrays.sh", quick=True),
    on_text("node", "node=nodejs", "$run node $here/programs/workers.js", quick=True),
    on_text("awk", "gawk", "$run gawk -f $here/programs/concordance.awk"),
    on_text("sed", "sed", r"$run sed -E 's/(\w+) (\w+)/\2 \u\1/; /(\w)\1\1/d; /q/{N;G}; /z/h'"),
    on_text("sort", "sort=coreutils", "$run sort --parallel=2 -S 1M -k2,2 -k1r", quick=True),
    Case(
        "java",
        "javac=default-jdk-headless",
        "$run java -XX:-UsePerfData -Xmx128m $here/programs/Buffers.java",
        quick=True,
    ),
    compiler("gcc", "queens.c", quick=True),
    compiler("g++", "index.cc"),
    compiler("clang", "index.cc"),
    Case("make", "make", "$run make -s -j2 -Otarget -f $here/programs/graph.mk | sort"),
    Case("sqlite3", "sqlite3", "$run sqlite3 -bail <$here/programs/orders.sql", quick=True),
    Case("jq", "jq", "$run jq -cf $here/programs/groups.jq ../records.json", "records.json"),
    Case(
        "xz",
        "xz=xz-utils",
        ROUND_TRIP.format("xz", "-1 --block-size=128KiB") + "; cksum packed",
        "words.txt",
        quick=True,
    ),
    Case("zstd", "zstd", ROUND_TRIP.format("zstd", "-9 -B512K") + "; cksum packed", "words.txt"),
    Case(
        "gdb",
        "gdb",
        "$run gdb -nx -batch -x $here/programs/queens.gdb ../queens",
        "queens",
    ),
    script("git", "git", quick=True),
    script("tar", "tar"),
    script("redis", "redis-server redis-cli=redis-tools", "$port", quick=True),
    script("nginx", "nginx curl wrk", "$port", quick=True),
]

# By default a program that frees what it allocates may well never need a collection.
VARIANTS = [Variant("default", least_cycles=0), Variant("stress", least_cycles=4, stress=True)]

if __name__ == "__main__":
    sys.exit(main(CASES, VARIANTS, "LD_PRELOAD", ".libs/libgc-preload.so"))
