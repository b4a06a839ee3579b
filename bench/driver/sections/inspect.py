"""What the profile and the timeline cost."""

from collections.abc import Sequence

from ..bench import Bench
from ..model import Case, Variant, geometric_mean
from ..report import ratio_column
from . import Section
from .malloc import real_cases


def compare_overheads(bench: Bench, kind: str, cases: Sequence[Case], off: Variant) -> None:
    scratch = bench.launcher.scratch
    switched_on = [
        off.with_settings("profile", GC_PROFILE=str(scratch / "profile")),
        off.with_settings("timeline", GC_TRACE_FILE=str(scratch / "timeline")),
    ]
    results = bench.compare(cases, [off, *switched_on])
    if not results.cases:
        return
    costs = {variant.name: results.speedups(off, variant) for variant in switched_on}
    columns = [ratio_column(name, cost) for name, cost in costs.items()]
    bench.report.table(f"{kind}: time as a multiple of that with inspection off", columns)
    for name, cost in costs.items():
        figure = f"{kind} with a {name}: time, geometric mean"
        bench.report.at_most(figure, geometric_mean(cost.values()), 1.03)


def run(bench: Bench) -> None:
    gleaner, program = bench.gleaner(), bench.program("workloads")
    workloads = [Case(name, [program, name, bench.scale]) for name in bench.menu(program, gleaner)]
    compare_overheads(bench, "Linked workloads", workloads, gleaner)
    compare_overheads(bench, "Preloaded programs", real_cases(bench), bench.gleaner_preloaded())


SECTION = Section(65, "the profile and the timeline", run)
