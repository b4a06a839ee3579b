"""Speed, memory and pauses on the workloads of bench/collect."""

from collections.abc import Sequence

from ..bench import Bench
from ..charts import ratio_bars
from ..model import Case, Results, Variant, geometric_mean
from ..report import Column, figure_columns, ratio_column
from . import Section

FIGURES = {
    "wall_s": "Wall time, s",
    "cpu_s": "CPU time of all threads, s",
    "peak_mb": "Peak resident memory, MB",
    "longest_pause_ms": "Longest pause, ms",
}


def tabulate(bench: Bench, results: Results, variants: Sequence[Variant], where: str) -> None:
    """The first variant is libgc and the last is Gleaner."""
    for figure, title in FIGURES.items():
        ratios = results.speedups(variants[-1], variants[0], figure)
        columns = figure_columns(results, variants, figure)
        bench.report.table(title + where, [*columns, ratio_column("libgc / Gleaner", ratios)])


def run(bench: Bench) -> None:
    report, libgc, gleaner = bench.report, bench.libgc(), bench.gleaner()
    markers = libgc.with_settings("libgc, markers", BENCH_START_MARKERS="1")
    full = gleaner.with_settings("Gleaner, full cycles", GC_SCHEDULE="full")
    optional = [full] if bench.options.full_cycles else []
    all_cores = [libgc, markers, *optional, gleaner]
    one_core = [variant.on_one_core() for variant in (libgc, *optional, gleaner)]
    if bench.options.all_cores_only:
        one_core = []

    program = bench.program("workloads")
    cases = [Case(name, [program, name, bench.scale]) for name in bench.menu(program, gleaner)]
    results = bench.compare(cases, all_cores + one_core)
    if not results.cases:
        return

    tabulate(bench, results, all_cores, "")
    speed = results.speedups(gleaner, libgc)
    bars: list[Column] = [ratio_column("Gleaner", speed)]
    report.at_least("Speed over libgc, geometric mean", geometric_mean(speed.values()), 3.2)
    report.at_least("Speed over libgc", speed, 1.8)
    cpu = results.speedups(gleaner, libgc, "cpu_s")
    report.at_least("CPU time, libgc over Gleaner", geometric_mean(cpu.values()), 2.2)
    report.memory_within(results, gleaner, libgc, 1.1)
    if one_core:
        tabulate(bench, results, one_core, ", on one core")
        alone = results.speedups(one_core[-1], one_core[0])
        bars.append(ratio_column("Gleaner, both on one core", alone))
        report.at_least("Speed on one core, geometric mean", geometric_mean(alone.values()), 1.7)
    if optional:
        forced = results.speedups(full, libgc)
        bars.append(ratio_column(full.name, forced))
        report.at_least("Full cycles only, geometric mean", geometric_mean(forced.values()), 2.3)
        report.at_least("Full cycles only", forced, 1.3)
        report.at_most("Time over full cycles only", results.speedups(full, gleaner), 1.05)
    bars.append(ratio_column(markers.name, results.speedups(markers, libgc)))

    title = "Speed as a multiple of libgc's"
    report.table(title, bars)
    report.chart("collect", ratio_bars(title, bars))


SECTION = Section(10, "programs that allocate and never free", run)
