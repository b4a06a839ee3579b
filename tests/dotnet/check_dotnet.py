"""Runs .NET programs on the built-in collector and on Gleaner, with the harness of tests/real."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "real"))

from harness import Case, Variant, main  # noqa: E402

LIBRARY = ".libs/libgc-dotnet.so"
MIB = 1 << 20

# The library goes beside a copy of the program, and is given by its bare name.
BY_NAME = """cp ../dotnet/features.* .
$run bash -c '
    if [[ -v DOTNET_GCPath ]]; then cp "$DOTNET_GCPath" . && export DOTNET_GCName=libgc-dotnet.so; fi
    env -u DOTNET_GCPath ../dotnet/dotnet features.dll Finalizers InteriorPointers'"""

BUILD = """export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
rm -rf project && cp -r $here/../dotnet/project . && chmod -R u+w project
cp ../dotnet/large/1.cs project
$run ../dotnet/dotnet build project --disable-build-servers -c Release -o project/out >&2
sha256sum project/out/project.dll
$run ../dotnet/dotnet project/out/project.dll trees 0.01"""


def named(name: str, command: str, *, quick: bool = True, interval: int = 4 * MIB) -> Case:
    return Case(f"dotnet-{name}", "bash", command, quick=quick, interval=interval)


def run(arguments: str, settings: str = "") -> str:
    return f"$run {settings} ../dotnet/dotnet {arguments}"


def compiler(arguments: str) -> str:
    return run(f"../dotnet/csc.dll {arguments} -out:out.dll") + " && sha256sum out.dll"


CASES = [
    named("features", run("../dotnet/features.dll")),
    named("features-server", run("../dotnet/features.dll", "DOTNET_gcServer=1"), quick=False),
    named("features-full", run("../dotnet/features.dll", "GC_SCHEDULE=full"), quick=False),
    named("limit", run("../dotnet/features.dll limited", "DOTNET_GCHeapHardLimit=0x4000000")),
    named("by-name", BY_NAME, quick=False),
    named("compiler", compiler("@../dotnet/common.rsp $here/../dotnet/features.cs"), interval=MIB),
    named("compiler-large", compiler("@../dotnet/large.rsp"), quick=False, interval=8 * MIB),
    named("build", BUILD, quick=False, interval=2 * MIB),
    named("server", run("../dotnet/server.dll 0.5 flat"), interval=8 * MIB),
]

VARIANTS = [
    Variant("default", least_cycles=1),
    Variant("stress", least_cycles=10, verify=True, stress=True),
]


def offer_versions(library: str, runtime: int, major: int, minor: int) -> int:
    """Plays the runtime's part of the handshake, as far as a refusal needs."""
    collector = ctypes.CDLL(library)
    collector.GC_VersionInfo((ctypes.c_uint32 * 6)(runtime))
    return int(collector.GC_Initialize(None, None, None, bytes([major, minor])))


def is_refused(name: str, command: list[str | Path], settings: dict[str, str], words: str) -> bool:
    result = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    refused = result.returncode != 0 and words in result.stderr
    print(f"ok   {name}" if refused else f"FAIL {name}: {result.returncode}\n{result.stderr}")
    return refused


def check_refusals(library: Path, programs: Path) -> bool:
    verdicts = [
        is_refused(
            f"refuses interfaces {major}.{minor} and {runtime}",
            [sys.executable, "-B", __file__, "--offer", library, runtime, major, minor],
            {},
            f"interface {major}.{minor} and runtime interface {runtime}; only 5.5 and 4,",
        )
        for runtime, major, minor in ("355", "555", "454", "456", "465")
    ]
    verdicts.append(
        is_refused(
            "refuses conservative stacks",
            [programs / "dotnet", programs / "features.dll"],
            {"DOTNET_GCPath": str(library), "DOTNET_gcConservative": "1"},
            "gleaner: DOTNET_gcConservative is not supported",
        )
    )
    return all(verdicts)


def check_exports(library: Path) -> bool:
    listing = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", str(library)]
    names = subprocess.check_output(listing, text=True).split()
    exact = names == ["GC_Initialize", "GC_VersionInfo"]
    print("ok   exports" if exact else f"FAIL exports: {names}")
    return exact


def check(build: Path) -> int:
    programs = build / "tests/real/work/dotnet"
    if subprocess.call([HERE.parent.parent / "bench/dotnet/prepare", programs, HERE / "features.cs"]):
        return 1
    loads = [check_exports(build / LIBRARY), check_refusals(build / LIBRARY, programs)]
    return main(CASES, VARIANTS, "DOTNET_GCPath", LIBRARY) or int(not all(loads))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--offer", library, *versions]:
            sys.exit(offer_versions(library, *map(int, versions)) != 0)
        case [build] if not build.startswith("-"):
            sys.exit(check(Path(build).resolve()))
        case _:
            sys.exit("usage: check_dotnet.py BUILD-DIRECTORY")
