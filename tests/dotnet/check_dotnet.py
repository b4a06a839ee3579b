"""Runs .NET programs on the built-in collector and on Gleaner, with the harness of tests/real."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "real"))

from harness import Case, Variant, choose, main  # noqa: E402

LIBRARY = ".libs/libgc-dotnet.so"
MIB = 1 << 20
QUICK = ("features", "features-minor", "limit", "compiler-minor", "server-minor")

# The library goes beside a copy of the program, and is given by its bare name.
BY_NAME = """cp ../dotnet/features.* .
$run bash -c '
    [[ -v DOTNET_GCPath ]] && cp "$DOTNET_GCPath" . && export DOTNET_GCName=libgc-dotnet.so
    env -u DOTNET_GCPath ../dotnet/dotnet features.dll Finalizers InteriorPointers'"""

BUILD = """export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
rm -rf project && cp -r $here/../dotnet/project . && chmod -R u+w project
cp ../dotnet/large/1.cs project
$run ../dotnet/dotnet build project --disable-build-servers -c Release -o project/out >&2
sha256sum project/out/project.dll
$run ../dotnet/dotnet project/out/project.dll trees 0.01"""


def run(arguments: str, settings: str = "") -> str:
    return f"$run {settings} ../dotnet/dotnet {arguments}"


def compiler(arguments: str) -> str:
    return run(f"../dotnet/csc.dll {arguments} -out:out.dll") + " && sha256sum out.dll"


def both(name: str, command: str, interval: int = 4 * MIB) -> list[Case]:
    """A case as it is, when stress collects fully, and again with minor cycles forced."""
    commands = {name: command, f"{name}-minor": command.replace("$run", "$run GC_SCHEDULE=minor")}
    return [
        Case(f"dotnet-{each}", "bash", text, quick=each in QUICK, interval=interval)
        for each, text in commands.items()
    ]


CASES = [
    *both("features", run("../dotnet/features.dll")),
    *both("gcserver", run("../dotnet/features.dll", "DOTNET_gcServer=1")),
    *both("limit", run("../dotnet/features.dll limited", "DOTNET_GCHeapHardLimit=0x4000000")),
    *both("named", BY_NAME),
    *both("compiler", compiler("@../dotnet/common.rsp $here/../dotnet/features.cs"), MIB),
    *both("large", compiler("@../dotnet/large.rsp"), 8 * MIB),
    *both("build", BUILD, 2 * MIB),
    *both("server", run("../dotnet/server.dll 0.5 flat"), 8 * MIB),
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
        for runtime, major, minor in map(str.split, ("3 5 5", "5 5 5", "4 5 4", "4 5 6", "4 6 5"))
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


def check_gcrun(build: Path, programs: Path) -> bool:
    command: list[str | Path] = [build / "gcrun", "--dotnet", "--stats", programs / "dotnet"]
    command += [programs / "workloads.dll", "trees", "0.01"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    collected = result.returncode == 0 and "gleaner: cycle" in result.stderr
    print("ok   gcrun" if collected else f"FAIL gcrun: {result.returncode}\n{result.stderr}")
    return collected


def check_exports(library: Path) -> bool:
    listing = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", str(library)]
    names = subprocess.check_output(listing, text=True).split()
    exact = names == ["GC_Initialize", "GC_VersionInfo"]
    print("ok   exports" if exact else f"FAIL exports: {names}")
    return exact


def check_minor_cycles(work: Path) -> bool:
    quick = os.environ.get("QUICK", "") not in ("", "0")
    logs = [work / c.name / "stress.log" for c in choose(CASES, quick) if c.name.endswith("-minor")]
    lacking = [log for log in logs if "(minor)" not in log.read_text()]
    for log in lacking:
        print(f"FAIL no minor cycle in {log}")
    return not lacking


def check(build: Path) -> bool:
    work, library = build / "tests/real/work", build / LIBRARY
    prepare = HERE.parent.parent / "bench/dotnet/prepare"
    return (
        subprocess.call([prepare, work / "dotnet", HERE / "features.cs"]) == 0
        and check_exports(library)
        and check_gcrun(build, work / "dotnet")
        and check_refusals(library, work / "dotnet")
        and main(CASES, VARIANTS, "DOTNET_GCPath", LIBRARY) == 0
        and check_minor_cycles(work)
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--offer", library, *versions]:
            sys.exit(offer_versions(library, *map(int, versions)) != 0)
        case [build] if not build.startswith("-"):
            sys.exit(not check(Path(build).resolve()))
        case _:
            sys.exit("usage: check_dotnet.py BUILD-DIRECTORY")
