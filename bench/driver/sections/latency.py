"""The stalls that a request loop sees beside a large live heap."""

from collections.abc import Sequence

from ..bench import Bench
from ..charts import Points, log_lines
from ..model import Case, Sample
from ..report import Column
from . import Section

FIGURES = {
    "request_median_us": "median, us",
    "request_p99_us": "99%, us",
    "request_p9999_us": "99.99%, us",
    "request_max_us": "longest, us",
    "requests_per_ms": "requests per ms",
    "collections": "collections",
    "peak_mb": "peak MB",
}


def tail(samples: Sequence[Sample]) -> Points:
    """Milliseconds against the requests that took as long, in the run with the median maximum."""
    sample = sorted(samples, key=lambda run: run["request_max_us"])[len(samples) // 2]
    return [
        (int(figure.removeprefix("at_least_")) / 1e6, count)
        for figure, count in sample.items()
        if figure.startswith("at_least_")
    ]


def run(bench: Bench) -> None:
    report, libgc, gleaner = bench.report, bench.libgc(), bench.gleaner()
    incremental = libgc.with_settings("libgc, incremental", GC_ENABLE_INCREMENTAL="1")
    # At 5 GB, libgc's incremental mode runs out of mappings and aborts.
    variants = [libgc, *([] if bench.options.large else [incremental]), gleaner]
    if bench.options.full_cycles:
        variants.append(gleaner.with_settings("Gleaner, full cycles", GC_SCHEDULE="full"))
    if not bench.options.all_cores_only:
        variants.append(gleaner.on_one_core())
    sizes = [100 if bench.options.quick else 500, *([5000] if bench.options.large else [])]
    cases = [Case(f"{mb}MB", [bench.program("requests"), str(mb)]) for mb in sizes]
    results = bench.compare(cases, variants)

    for case in results.cases:
        columns = [
            Column(heading, {v.name: results.median(case, v, figure) for v in variants})
            for figure, heading in FIGURES.items()
        ]
        report.table(f"Time of a request beside {case} live", columns)
        tails = {v.name: tail(results.samples[case][v.name]) for v in variants}
        title = f"Requests that took at least this long, beside {case} live"
        report.chart(f"latency-{case}", log_lines(title, "milliseconds", tails))

    stall_ms = {c: us / 1000 for c, us in results.medians(gleaner, "request_max_us").items()}
    smaller = cases[0].name
    if smaller in stall_ms:
        allowed_ms = max(5, results.median(smaller, libgc, "request_max_us") / 1000 / 30)
        for case, ms in stall_ms.items():
            bound = allowed_ms if case == smaller else 2 * allowed_ms
            report.at_most(f"Longest stall beside {case}, ms", ms, bound)
    report.memory_within(results, gleaner, libgc, 1.1)


SECTION = Section(30, "stalls as the program sees them", run)
