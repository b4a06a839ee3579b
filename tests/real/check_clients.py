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


def neko(name: str, quick: bool = False) -> Case:
    return Case(f"neko-{name}", "neko", f"$run neko ../{name}.n", f"{name}.n", quick)


def nix(name: str, arguments: str) -> Case:
    # Left alone, Nix starts with a heap so large that it would not collect.
    evaluate = "$run GC_INITIAL_HEAP_SIZE=8M NIX_PATH= nix-instantiate --eval --strict"
    command = f"{evaluate} {arguments} $here/clients/{name}.nix"
    return Case(f"nix-{name}", "nix-instantiate=nix-bin", command, quick=True)


SMALL_HEAP = "GC_MAXIMUM_HEAP_SIZE=48M"
DEBIAN_SOURCE = "dpkg-source=dpkg-dev gc.h=libgc-dev"

CASES = [
    guile("tree"),
    guile("threads", quick=True),
    guile("continuations", quick=True),
    guile("weak", quick=True),
    guile("fork", quick=True),
    guile("exhaustion", settings=SMALL_HEAP),
    guile("compiler"),
    ecl("tree"),
    ecl("threads", quick=True),
    ecl("weak"),
    ecl("exhaustion", quick=True),
    crystal("tree"),
    crystal("fibers", quick=True),
    crystal("fibers-mt", quick=True, settings="CRYSTAL_WORKERS=3"),
    crystal("weak"),
    crystal("fork"),
    Case(
        "crystal-compiler",
        "crystal",
        "$run crystal tool hierarchy --no-color $here/clients/tree.cr",
        interval=32 << 20,
    ),
    neko("tree"),
    neko("threads", quick=True),
    nix("sets", "--store dummy://"),
    nix("coroutine", '--read-write-mode --store "$PWD/store" --option build-users-group ""'),
    Case("poke", "poke", "$run poke -q -L $here/clients/records.pk", quick=True),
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
    ),
    Case(
        "source-asymptote",
        f"{DEBIAN_SOURCE} bison flex zlib.h=zlib1g-dev",
        "$run ../asy -dir ../asymptote/base -noV $here/clients/paths.asy",
        "asy",
    ),
]

VARIANTS = [
    Variant("default", least_cycles=1),
    Variant("verify", least_cycles=1, verify=True, quick=False),
    Variant("stress", least_cycles=4, verify=True, stress=True),
]

if __name__ == "__main__":
    sys.exit(main(CASES, VARIANTS, "LD_LIBRARY_PATH", ".libs"))
