"""The preload library as a malloc, beside glibc, mimalloc and jemalloc."""

import sys
from collections.abc import Sequence
from pathlib import Path

from .. import libraries
from ..bench import SOURCES, Bench
from ..charts import ratio_bars
from ..model import Case, Results, Variant, geometric_mean
from ..report import ratio_column
from ..texts import prose
from . import Section
from .habits import scales

GLIBC = Variant("glibc")
PROGRAMS = SOURCES / "malloc" / "programs"
REAL_PROGRAMS: dict[str, Sequence[str | Path]] = {
    "python": [sys.executable, PROGRAMS / "records.py"],
    "perl": ["perl", PROGRAMS / "index.pl", "prose.txt"],
    "sqlite3": ["sqlite3", "-batch", "-init", PROGRAMS / "orders.sql", ":memory:"],
    "g++": ["g++", "-O1", "-S", "-o", "-", "pattern.cc"],
    "sort": ["sort", "prose.txt"],
    "xz": ["xz", "-T2", "-1", "-c", "prose.txt"],
}
PATTERN = (
    '#include <regex>\nbool is_word(char *s) { return regex_match(s, std::regex("[a-z]+")); }\n'
)


def rivals(bench: Bench) -> dict[str, Variant]:
    found = {}
    for name in ("mimalloc", "jemalloc"):
        if library := libraries.installed(f"lib{name}.so.2"):
            found[name] = libraries.preloaded(name, library)
        else:
            bench.report.note(f"{name} is left out: lib{name}.so.2 is not installed")
    return found


def compare(bench: Bench, kind: str, cases: Sequence[Case], others: Sequence[Variant]) -> Results:
    variants = [GLIBC, *others]
    results = bench.compare(cases, variants)
    if results.cases:
        titles = {"wall_s": f"{kind}: wall time, s", "peak_mb": f"{kind}: peak memory, MB"}
        bench.report.figure_tables(results, variants, titles)
        title = f"{kind}: speed as a multiple of glibc's"
        ratios = [ratio_column(v.name, results.speedups(v, GLIBC)) for v in others]
        bench.report.table(title, ratios)
        bench.report.chart(f"malloc-{kind.lower().replace(' ', '-')}", ratio_bars(title, ratios))
    return results


def mean_speedup(results: Results, of: Variant, over: Variant) -> float:
    return geometric_mean(results.speedups(of, over).values())


def real_cases(bench: Bench) -> list[Case]:
    cases = [
        Case(name, command, bench.inputs())
        for name, command in REAL_PROGRAMS.items()
        if bench.has_tool(name, command[0])
    ]
    if cases:
        (bench.inputs() / "prose.txt").write_text(prose(60000 if bench.options.quick else 300000))
        (bench.inputs() / "pattern.cc").write_text(PATTERN)
    return cases


def run(bench: Bench) -> None:
    report, gleaner, program = bench.report, bench.gleaner_preloaded(), bench.program("mallocs")
    others = rivals(bench)
    cases = {name: Case(name, [program, name, bench.scale]) for name in bench.menu(program, GLIBC)}
    leaking = cases.pop("leak")

    results = compare(bench, "Workloads", list(cases.values()), [*others.values(), gleaner])
    if results.cases and "mimalloc" in others:
        speed = mean_speedup(results, gleaner, others["mimalloc"])
        report.at_least("Workloads: speed over mimalloc, geometric mean", speed, 0.9)

    habits = bench.program("malloc-habits")
    for scale in scales(bench):
        other = [Case(name, [habits, name, scale]) for name in bench.menu(habits, GLIBC)]
        compare(bench, f"Habits at {scale}", other, [*others.values(), gleaner])

    results = compare(bench, "Leak", [leaking], [gleaner])
    if results.cases:
        report.at_most("Leak: peak memory, MB", results.median("leak", gleaner, "peak_mb"), 64)
        report.at_least("Leak: speed over glibc", mean_speedup(results, gleaner, GLIBC), 2)

    quarantine = gleaner.with_settings("Gleaner, quarantine", GC_MODE="quarantine")
    results = compare(bench, "Programs", real_cases(bench), [*others.values(), gleaner, quarantine])
    if results.cases:
        speed = mean_speedup(results, gleaner, GLIBC)
        report.at_least("Programs: speed over glibc, geometric mean", speed, 1)
        report.memory_within(results, gleaner, GLIBC, 1.15)
        cost = mean_speedup(results, GLIBC, quarantine)
        report.at_most("Programs in quarantine: time over glibc, geometric mean", cost, 1.05)


SECTION = Section(60, "programs that call malloc and free", run)
