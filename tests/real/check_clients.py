"""`make check-clients`: programs that link libgc, on Debian's library and on Gleaner."""

import sys

from harness import Case, Variant, main


def guile(name: str, quick: bool = False, settings: str = "") -> Case:
    # The reference run compiles the script, and the other runs find it in the cache under $HOME.
    command = f"$run {settings} guile -L $here/clients $here/clients/{name}.scm"
    return Case(f"guile-{name}", "guile=guile-3.0", command, quick=quick)


def ecl(name: str, quick: bool = False) -> Case:
    command = f"$run ecl --norc --shell ../{name}.fas"
    return Case(f"ecl-{name}", "ecl", command, f"{name}.fas", quick)


def crystal(name: str, quick: bool = False, settings: str = "") -> Case:
    command = f"$run {settings} ../{name}.crystal"
    return Case(f"crystal-{name}", "crystal", command, f"{name}.crystal", quick)


def nix(name: str, settings: str, rest: str) -> Case:
    # Left alone, Nix starts with a heap so large that it would not collect.
    command = f"$run GC_INITIAL_HEAP_SIZE=8M {settings} {NIX} $here/clients/{name}.nix {rest}"
    return Case(f"nix-{name}", "nix=nix-bin", command, quick=True)


def workload(name: str, needs: str, command: str, inputs: str = "", quick: bool = False) -> Case:
    """One of the benchmark's workloads, which allocate a gigabyte or two each."""
    return Case(name, needs, f"$run {command}", inputs, quick, interval=16 << 20)


BENCH = "$here/../../bench/clients"
NIX = "NIX_PATH= nix-instantiate --eval --strict"
SMALL_HEAP = "GC_MAXIMUM_HEAP_SIZE=48M"
EXPECT_EXHAUSTION = '2>errors || echo "status $?"; grep -E "error: .*(bad_alloc|memory)" errors'
DEBIAN_SOURCE = "dpkg-source=dpkg-dev gc.h=libgc-dev"

CASES = [
    workload("guile-tree", "guile=guile-3.0", f"guile {BENCH}/tree.scm"),
    guile("threads", quick=True),
    guile("continuations", quick=True),
    guile("weak", quick=True),
    guile("fork", quick=True),
    guile("exhaustion", settings=SMALL_HEAP),
    guile("compiler"),
    workload("ecl-tree", "ecl", "ecl --norc --shell ../tree.fas", "tree.fas"),
    ecl("threads", quick=True),
    ecl("weak"),
    ecl("exhaustion", quick=True),
    workload("crystal-tree", "crystal", "../tree.crystal", "tree.crystal"),
    crystal("fibers", quick=True),
    crystal("fibers-mt", quick=True, settings="CRYSTAL_WORKERS=3"),
    crystal("weak"),
    crystal("fork"),
    Case(
        "crystal-compiler",
        "crystal",
        "$run crystal tool hierarchy --no-color $here/clients/fibers.cr",
        interval=8 << 20,
    ),
    workload("neko-tree", "neko", "neko ../tree.n", "tree.n"),
    Case("neko-threads", "neko", "$run neko ../threads.n", "threads.n", quick=True),
    workload("nix-overlays", "nix=nix-bin", f"{NIX} --store dummy:// {BENCH}/overlays.nix"),
    nix("coroutine", "", '--read-write-mode --store "$PWD/store" --option build-users-group ""'),
    nix("exhaustion", SMALL_HEAP, f"--store dummy:// {EXPECT_EXHAUSTION}"),
    workload("poke", "poke", f"poke -q -L {BENCH}/records.pk", quick=True),
    Case(
        "w3m",
        "w3m",
        "$run w3m -dump -cols 120 -T text/html -O UTF-8 ../page.html",
        "page.html",
        quick=True,
    ),
    # These two are compiled against Gleaner's installed headers, and then run on both libraries.
    Case(
        "source-libhomfly",
        DEBIAN_SOURCE,
        "$run ../homfly ../libhomfly/test/data.txt",
        "homfly",
        quick=True,
        interval=256 << 10,
    ),
    Case(
        "source-asymptote",
        f"{DEBIAN_SOURCE} bison flex zlib.h=zlib1g-dev",
        "$run ../asy -dir ../asymptote/base -noV $here/clients/paths.asy",
        "asy",
        interval=256 << 10,
    ),
]

VARIANTS = [
    Variant("default", least_cycles=1),
    Variant("verify", least_cycles=1, verify=True, quick=False),
    Variant("stress", least_cycles=4, verify=True, stress=True),
]

if __name__ == "__main__":
    sys.exit(main(CASES, VARIANTS, "LD_LIBRARY_PATH", ".libs"))
