"""The workloads of bench/habits, small and large, through each way into the collector."""

from collections.abc import Sequence
from dataclasses import replace

from ..bench import Bench
from ..model import Case, Results, Variant
from ..report import Column, ratio_column
from . import Section

STATIC = "static"


def scales(bench: Bench) -> list[str]:
    if bench.options.quick:
        return ["0.03"]
    return ["0.03", "1", "8"] if bench.options.large else ["0.03", "1"]


def ways_in(bench: Bench) -> list[Variant]:
    linked = bench.gleaner().with_settings("linked")
    static = bench.program("habit-workloads-static")
    return [
        linked,
        Variant(STATIC, None, bench.options.settings, program=static),
        replace(bench.gleaner_preloaded(), name="preloaded"),
        linked.with_settings("cooperative", GC_SUSPEND="cooperative"),
    ]


def measure(bench: Bench, scale: str, variants: Sequence[Variant]) -> list[Results]:
    """Only the first program has a static build."""
    shared = [variant for variant in variants if variant.name != STATIC]
    measured = []
    for name, columns in ("habit-workloads", variants), ("statics", shared), ("containers", shared):
        program = bench.program(name)
        cases = [Case(case, [program, case, scale]) for case in bench.menu(program, variants[0])]
        measured.append(bench.compare(cases, columns))
    return measured


def run(bench: Bench) -> None:
    libgc, ways = bench.libgc(), ways_in(bench)
    for scale in scales(bench):
        speeds: dict[str, dict[str, float]] = {way.name: {} for way in ways}
        peaks: dict[str, dict[str, float]] = {way.name: {} for way in (libgc, *ways)}
        for results in measure(bench, scale, [libgc, *ways]):
            for way in filter(results.has, (libgc, *ways)):
                peaks[way.name] |= results.medians(way, "peak_mb")
                if way is not libgc:
                    speeds[way.name] |= results.speedups(way, libgc)
        ratios = [ratio_column(name, values) for name, values in speeds.items()]
        bench.report.table(f"Speed as a multiple of libgc's, at scale {scale}", ratios)
        memory = [Column(name, values) for name, values in peaks.items()]
        bench.report.table(f"Peak memory in MB, at scale {scale}", memory)
        for name, values in speeds.items():
            bench.report.at_least(f"Speed over libgc, {name}, at scale {scale}", values, 1)


SECTION = Section(15, "programs with other habits, through each way in", run)
