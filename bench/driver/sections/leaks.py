"""The leak report on real programs, beside LeakSanitizer and Valgrind."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from .. import libraries
from ..bench import Bench
from ..model import Case, Results, RunError, Variant, geometric_mean
from ..report import Column, ratio_column
from . import Section
from .malloc import GLIBC, real_cases

VALGRIND = ["valgrind", "--leak-check=full", "--trace-children=yes", "--log-file=/dev/null"]


def leak_sanitizer(bench: Bench) -> list[Variant]:
    library = libraries.installed("liblsan.so.0")
    if library is None:
        bench.report.note("LeakSanitizer is left out: liblsan.so.0 is not installed")
        return []
    # It crashes in a program that calls sigaction before malloc, and libstdc++ allocates early.
    settings = {"LD_PRELOAD": f"{library} libstdc++.so.6", "LSAN_OPTIONS": "exitcode=0"}
    return [Variant("LeakSanitizer", library, settings)]


def valgrind_times(bench: Bench, cases: Sequence[Case]) -> dict[str, float]:
    """One run of each is slow enough."""
    times = {}
    for case in cases:
        if bench.has_tool(case.name, VALGRIND[0]):
            print(f"{case.name} under Valgrind", file=sys.stderr)
            try:
                checked = replace(case, command=[*VALGRIND, *case.command])
                times[case.name] = bench.launcher.run(checked, GLIBC, prove=False)[0]["wall_s"]
            except RunError as error:
                bench.report.failure(f"{case.name}: {error}")
    return times


def compare_with_valgrind(
    bench: Bench, cases: Sequence[Case], results: Results, leaks: Variant
) -> None:
    times = valgrind_times(bench, [case for case in cases if case.name in results.cases])
    speed = {case: time / results.median(case, leaks, "wall_s") for case, time in times.items()}
    if speed:
        columns = [Column("Valgrind, s", times), ratio_column("Gleaner's speed over it", speed)]
        bench.report.table("Finding leaks with Valgrind", columns)
        mean = geometric_mean(speed.values())
        bench.report.at_least("Leak mode: speed over Valgrind, geometric mean", mean, 20)


def run(bench: Bench) -> None:
    cases = real_cases(bench)
    log = str(bench.launcher.scratch / "leaks")
    leaks = bench.gleaner_preloaded().with_settings("Gleaner", GC_MODE="leaks", GC_LOG_FILE=log)
    sanitizers = leak_sanitizer(bench)
    variants = [GLIBC, *sanitizers, leaks]
    results = bench.compare(cases, variants)
    if not results.cases:
        return
    titles = {"wall_s": "Finding leaks: wall time, s", "peak_mb": "Finding leaks: peak memory, MB"}
    bench.report.figure_tables(results, variants, titles)
    for sanitizer in sanitizers:
        mean = geometric_mean(results.speedups(leaks, sanitizer).values())
        bench.report.at_least("Leak mode: speed over LeakSanitizer, geometric mean", mean, 1)
    if not bench.options.quick:
        compare_with_valgrind(bench, cases, results, leaks)


SECTION = Section(66, "the leak report", run)
