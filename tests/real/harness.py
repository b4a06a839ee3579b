"""Runs real programs without Gleaner and with it, and compares what they print.

A case is a shell command in which `$run` stands before each program under test. The reference run
expands that to a plain `env`, and the other runs add the variables that load and configure Gleaner,
so nothing else in a pipeline is touched. The collector's log is the proof that it was loaded and
that it collected. Every run is a script that stays in the case's directory, to be run again.

Settings, from the environment: QUICK=1 keeps to a subset; ONLY=a,b keeps to the cases named `a`,
`a-*`, `b` and `b-*`; every GC_* variable is passed on to Gleaner's runs.
"""

import argparse
import contextlib
import difflib
import itertools
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIME_LIMIT_SECONDS = 120
STRESS_CYCLES = 10
SHORTEST_INTERVAL = 1024


@dataclass(frozen=True)
class Case:
    name: str
    needs: str  # Arguments for `quickstart need`.
    command: str  # May use $run, $here (this directory) and $port (free, on loopback).
    inputs: str = ""  # Targets of inputs.mk. They are made in the parent of the case's directory.
    quick: bool = False
    interval: int = 2 << 20  # The first GC_COLLECT_EVERY to try.


@dataclass(frozen=True)
class Variant:
    name: str
    least_cycles: int
    verify: bool = False
    stress: bool = False
    quick: bool = True


@dataclass(frozen=True)
class Run:
    script: Path
    status: int | None  # None when it ran out of time.
    seconds: float

    def read(self, suffix: str) -> str:
        return self.script.with_suffix(suffix).read_text(encoding="latin-1")

    def count_in_log(self, start: str) -> int:
        return sum(line.startswith(f"gleaner: {start}") for line in self.read(".log").splitlines())


def clean_environment() -> dict[str, str]:
    private = ("GC_", "LD_PRELOAD", "LD_LIBRARY_PATH", "MAKE", "MFLAGS", "GIT_", "XDG_")
    return {name: value for name, value in os.environ.items() if not name.startswith(private)}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def execute(case: Case, script: Path, settings: Mapping[str, str]) -> Run:
    """Runs the case in a process group of its own, and leaves none of that group behind."""
    env = shlex.join(["env", *(f"{name}={value}" for name, value in settings.items())])
    command = case.command.replace("$run", env).replace("$here", str(HERE))
    script.write_text(
        "set -euo pipefail\n"
        f"cd {shlex.quote(str(script.parent))}\n"
        "export HOME=$PWD TMPDIR=$PWD LC_ALL=C.UTF-8 TZ=UTC PATH=$PATH:/usr/sbin\n"
        f"{command.replace('$port', str(free_port()))}\n"
    )
    script.with_suffix(".log").write_text("")
    started = time.monotonic()
    with script.with_suffix(".out").open("wb") as out, script.with_suffix(".err").open("wb") as err:
        shell = subprocess.Popen(
            ["bash", script],
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            env=clean_environment(),
            start_new_session=True,
        )
    try:
        status: int | None = shell.wait(TIME_LIMIT_SECONDS)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    return Run(script, status, time.monotonic() - started)


def fault_of_program(run: Run, reference: Run) -> str | None:
    if run.status is None:
        return f"still running after {TIME_LIMIT_SECONDS} s"
    if run.status != 0:
        return f"exit status {run.status}"
    expected, found = reference.read(".out"), run.read(".out")
    if not found:
        return "it printed nothing"
    if found != expected:
        diff = difflib.unified_diff(expected.split("\n"), found.split("\n"), n=0, lineterm="")
        return "\n".join(["the output differs from the reference", *itertools.islice(diff, 2, 14)])
    return None


def fault_of_log(run: Run, variant: Variant) -> str | None:
    if run.count_in_log("version") == 0:
        return "Gleaner was not loaded"
    if run.count_in_log("cycle") < variant.least_cycles:
        return f"too few collections: the least is {variant.least_cycles}"
    return None


def run_on_gleaner(case: Case, variant: Variant, loader: Mapping[str, str], reference: Run) -> Run:
    """A stress run is repeated at ever shorter intervals, until it has enough collections."""
    script = reference.script.with_stem(variant.name)
    settings = {name: value for name, value in os.environ.items() if name.startswith("GC_")}
    settings |= {**loader, "GC_PRINT_STATS": "1", "GC_LOG_FILE": str(script.with_suffix(".log"))}
    if variant.verify:
        settings["GC_VERIFY"] = "1"
    if not variant.stress:
        return execute(case, script, settings)

    interval = case.interval
    while True:
        run = execute(case, script, {"GC_COLLECT_EVERY": str(interval)} | settings)
        interval //= 8
        enough = run.count_in_log("cycle") + run.count_in_log("skipped") >= STRESS_CYCLES
        if enough or interval < SHORTEST_INTERVAL or fault_of_program(run, reference):
            return run


def report(case: Case, run: Run, fault: str | None) -> bool:
    line = f"{'FAIL' if fault else 'ok':4} {case.name:22} {run.script.stem:9} {run.seconds:5.1f} s"
    if run.count_in_log("version"):
        line += f" {run.count_in_log('cycle'):5} collections"
    if skipped := run.count_in_log("skipped"):
        line += f", {skipped} skipped"
    print(line)
    if fault:
        details = [
            *fault.splitlines(),
            *(f"stderr: {text}" for text in run.read(".err").splitlines()[-8:]),
            *(f"log: {text}" for text in run.read(".log").splitlines()[-3:]),
            f"to repeat it: bash {run.script}",
            *(f"    {text}" for text in run.script.read_text().splitlines()[1:]),
        ]
        print("\n".join(f"     {text}" for text in details))
    return fault is None


def make_inputs(case: Case, build: Path, work: Path) -> bool:
    if not case.inputs:
        return True
    make = ["make", "-s", f"-j{os.cpu_count()}", "-C", str(work), "-f", str(HERE / "inputs.mk")]
    make += [f"build={build}", *case.inputs.split()]
    made = subprocess.run(make, env=clean_environment(), capture_output=True, check=False)
    if made.returncode != 0:
        print(f"FAIL {case.name:22} {shlex.join(make)}")
        print(made.stderr.decode(errors="replace")[-4000:])
    return made.returncode == 0


def check(
    case: Case, variants: Sequence[Variant], loader: Mapping[str, str], build: Path
) -> list[bool]:
    """Returns a verdict for each variant, or one failure when there is nothing to compare with."""
    directory = build / "tests/real/work" / case.name
    directory.mkdir(parents=True, exist_ok=True)
    if not make_inputs(case, build, directory.parent):
        return [False]
    reference = execute(case, directory / "reference.sh", {})
    if not report(case, reference, fault_of_program(reference, reference)):
        return [False]
    verdicts = []
    for variant in variants:
        run = run_on_gleaner(case, variant, loader, reference)
        fault = fault_of_program(run, reference) or fault_of_log(run, variant)
        verdicts.append(report(case, run, fault))
    return verdicts


def choose(cases: Sequence[Case], quick: bool) -> list[Case]:
    only = os.environ.get("ONLY", "").replace(",", " ").split()
    if not only:
        return [case for case in cases if case.quick or not quick]
    chosen = []
    for name in only:
        named = [case for case in cases if f"{case.name}-".startswith(f"{name}-")]
        if not named:
            sys.exit(f"ONLY={name}: the cases are {', '.join(case.name for case in cases)}")
        chosen += named
    return chosen


def main(cases: Sequence[Case], variants: Sequence[Variant], variable: str, library: str) -> int:
    """Gleaner is loaded by setting `variable` to `library`, a path in the build directory."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the directory in which Gleaner was built")
    build = parser.parse_args().build.resolve()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a run is cleaned up.
    quick = os.environ.get("QUICK", "") not in ("", "0")
    cases = choose(cases, quick)
    variants = [variant for variant in variants if variant.quick or not quick]

    needs = sorted({thing for case in cases for thing in case.needs.split()})
    if subprocess.call([HERE.parent.parent / "quickstart", "need", *needs]) != 0:
        return 1
    loader = {variable: str(build / library)}
    verdicts = [verdict for case in cases for verdict in check(case, variants, loader, build)]
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1
