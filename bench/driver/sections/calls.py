"""The cost of each entry point that clients call often."""

from ..bench import Bench
from ..charts import ratio_bars
from ..model import Case
from ..report import figure_columns, ratio_column
from . import Section


def run(bench: Bench) -> None:
    libgc, gleaner, program = bench.libgc(), bench.gleaner(), bench.program("entry-points")
    cases = [
        Case(f"{name} x{size}", [program, name, str(size)])
        for name in bench.menu(program, gleaner)
        for size in ([1] if bench.options.quick else [1, 10])
    ]
    results = bench.compare(cases, [libgc, gleaner])
    if not results.cases:
        return

    speed = results.speedups(gleaner, libgc, "ns_per_call")
    ratios = ratio_column("libgc / Gleaner", speed)
    times = figure_columns(results, [libgc, gleaner], "ns_per_call")
    bench.report.table("Time per call, ns", [*times, ratios])
    bench.report.chart("calls", ratio_bars("Speed of a call as a multiple of libgc's", [ratios]))
    bench.report.at_least("Speed over libgc", speed, 1)


SECTION = Section(40, "single entry points, at two sizes", run)
