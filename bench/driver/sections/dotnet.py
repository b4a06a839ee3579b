""".NET programs from bench/dotnet, against the runtime's built-in workstation collector."""

import subprocess
from collections.abc import Mapping, Sequence

from .. import libraries
from ..bench import SOURCES, Bench
from ..charts import ratio_bars
from ..model import Case, Variant, geometric_mean
from ..report import figure_columns, ratio_column
from . import Section
from .habits import scales

WORKLOADS = ("short-lived", "trees", "dictionary", "strings", "tasks")
HABITS = ("buffers", "finalizers", "weak", "attachments", "pinned", "explicit", "cache", "crowd")


def cases(bench: Bench, commands: Mapping[str, Sequence[str]]) -> list[Case]:
    # Not among the inputs, which `make clean` removes one by one.
    directory = bench.options.build / "bench" / "dotnet-inputs"
    wanted = [
        Case(f"dotnet {name}", [directory / "dotnet", *command], directory)
        for name, command in commands.items()
        if bench.wants(f"dotnet {name}")
    ]
    if wanted and subprocess.call([SOURCES / "dotnet" / "prepare", directory]) != 0:
        bench.report.note("the .NET programs are left out: they could not be prepared")
        return []
    return wanted


def run_habits(bench: Bench, built_in: Variant, gleaner: Variant) -> None:
    columns = []
    for scale in scales(bench):
        commands = {name: ["habits.dll", name, scale] for name in HABITS}
        results = bench.compare(cases(bench, commands), [built_in, gleaner])
        memory = results.speedups(built_in, gleaner, "peak_mb")
        columns.append(ratio_column(f"speed at {scale}", results.speedups(gleaner, built_in)))
        columns.append(ratio_column(f"memory at {scale}", memory))
    bench.report.table("Other habits, as multiples of the built-in collector's", columns)


def run(bench: Bench) -> None:
    report = bench.report
    library = libraries.built(bench.options.build, "libgc-dotnet.so")
    # The compiler would ask for the server collector.
    workstation = {"DOTNET_gcServer": "0"}
    built_in = Variant("built-in", None, workstation)
    settings = {**workstation, "DOTNET_GCPath": str(library), **bench.options.settings}
    gleaner = Variant("Gleaner", library, settings)
    variants = [built_in, gleaner]
    run_habits(bench, built_in, gleaner)
    commands = {
        "compiler": ["csc.dll", "@large.rsp", "-out:large.dll"],
        **{name: ["workloads.dll", name, bench.scale] for name in WORKLOADS},
        "server": ["server.dll", bench.scale],
    }
    results = bench.compare(cases(bench, commands), variants)
    if not results.cases:
        return

    speed = results.speedups(gleaner, built_in)
    memory = results.speedups(built_in, gleaner, "peak_mb")
    ratios = ratio_column("built-in / Gleaner", speed)
    report.table("Wall time, s", [*figure_columns(results, variants, "wall_s"), ratios])
    report.figure_tables(results, variants, {"cpu_s": "CPU time, s", "peak_mb": "Peak memory, MB"})
    report.chart("dotnet", ratio_bars("Speed as a multiple of the built-in collector's", [ratios]))
    report.at_least("Speed over the built-in, geometric mean", geometric_mean(speed.values()), 0.8)
    report.at_least("Speed over the built-in", speed, 0.5)
    report.at_most("Peak memory over the built-in's", memory, 1.5)


SECTION = Section(80, ".NET programs, against the built-in collector", run)
