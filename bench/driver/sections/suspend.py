"""The three ways to stop threads, beside libgc's. Each experiment is one of bench/suspend."""

from dataclasses import replace

from ..bench import Bench
from ..charts import log_lines, ratio_bars
from ..model import Case, Results, Variant
from ..report import Column
from . import Section

PROGRAMS = ("allocate", "loops", "server", "mix")
HEADLINES = {
    "stop_median_us": "Time to stop, median, us",
    "pause_median_us": "Pause, median, us",
    "operations_per_ms": "Throughput, operations per ms",
    "interrupted_calls": "Interrupted system calls",
}
TAILS = {
    "stop_p99_us": "Time to stop, 99th percentile, us",
    "stop_max_us": "Time to stop, maximum, us",
    "pause_p99_us": "Pause, 99th percentile, us",
    "pause_max_us": "Pause, maximum, us",
}
STATE_READ_NS = 100
"""What reading a blocked thread's state may cost: about one cache miss."""


class Experiments:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.unpolled = self.bench.program("suspend-unpolled")
        self.libgc = self.bench.libgc().with_settings("libgc", BENCH_NO_REGIONS="1")
        self.libgc_regions = replace(self.bench.libgc(), name="libgc, GC_do_blocking")
        polled = replace(self.bench.gleaner(), program=self.bench.program("suspend-polled"))
        self.modes = {
            mode: polled.with_settings(mode, GC_SUSPEND=mode)
            for mode in ("preemptive", "cooperative", "hybrid")
        }
        self.variants = [self.libgc, self.libgc_regions, *self.modes.values()]

    def case(self, name: str, experiment: str, program: str, threads: int) -> Case:
        seconds = "0.08" if self.bench.options.quick else "0.5"
        return Case(name, [self.unpolled, experiment, program, str(threads), seconds])

    def chart(self, results: Results, row: str, counts: list[int], figure: str, title: str) -> None:
        done = [count for count in counts if f"{row} {count}" in results.cases]
        lines = {
            v.name: [(count, results.median(f"{row} {count}", v, figure)) for count in done]
            for v in self.variants
        }
        if len(done) > 1:
            self.bench.report.chart(f"suspend-{row}", log_lines(title, "threads", lines))

    def stops(self) -> None:
        quick = self.bench.options.quick
        counts = [12] if quick else [1, 10, 100, 1000]
        cases = [self.case(f"{p} {n}", "stops", p, n) for p in PROGRAMS for n in counts]
        results = self.bench.compare(cases, self.variants)
        self.bench.report.figure_tables(
            results, self.variants, HEADLINES | ({} if quick else TAILS)
        )
        for program in PROGRAMS:
            self.chart(results, program, counts, "pause_median_us", f"Median pause, us: {program}")

    def blocked(self) -> None:
        report, cooperative = self.bench.report, self.modes["cooperative"]
        counts = [1, 200] if self.bench.options.quick else [1, 10, 200, 1000]
        cases = [self.case(f"blocked {n}", "blocked", "loops", n) for n in counts]
        results = self.bench.compare(cases, self.variants)
        titles = {
            "stop_median_us": "Time to stop beside blocked threads, median, us",
            "collection_median_us": "A whole collection beside blocked threads, median, us",
        }
        report.figure_tables(results, self.variants, titles)
        self.chart(
            results, "blocked", counts, "collection_median_us", titles["collection_median_us"]
        )
        if len(results.cases) < len(cases):
            return
        for rival in (self.libgc, self.libgc_regions):
            speed = results.speedups(cooperative, rival, "collection_median_us")["blocked 200"]
            report.at_least(
                f"Collection beside 200 blocked, cooperative over {rival.name}", speed, 10
            )
        stop_us = results.medians(cooperative, "stop_median_us")
        growth_ns = 1000 * (stop_us[cases[-1].name] - stop_us[cases[0].name]) / (counts[-1] - 1)
        report.at_most("Time to stop per blocked thread, cooperative, ns", growth_ns, STATE_READ_NS)

    def region(self) -> None:
        variants = [self.libgc_regions, *self.modes.values()]
        results = self.bench.compare([self.case("region", "region", "loops", 1)], variants)
        title = "Entering and leaving a blocking region, ns"
        self.bench.report.figure_tables(results, variants, {"region_ns": title})
        if results.cases:
            times = {
                mode: results.median("region", v, "region_ns") for mode, v in self.modes.items()
            }
            self.bench.report.at_most(title, times, 25)

    def polls(self) -> None:
        none = self.bench.gleaner().with_settings("no polls", GC_SUSPEND="preemptive")
        by_hand = replace(self.modes["cooperative"], name="by hand")
        by_compiler = replace(
            self.bench.gleaner("libgc-preload.so"), program=self.bench.program("suspend-compiled")
        ).with_settings("by the compiler", GC_SUSPEND="cooperative")
        cases = [self.case(f"polls {p}", "polls", p, 1) for p in ("allocate", "loops", "server")]
        results = self.bench.compare(cases, [none, by_hand, by_compiler])
        if not results.cases:
            return

        def kept(variant: Variant) -> dict[str, float]:
            return results.speedups(none, variant, "operations_per_ms")

        title = "Throughput with polls, as a fraction of that without"
        columns = [Column(variant.name, kept(variant)) for variant in (by_hand, by_compiler)]
        self.bench.report.table(title, columns)
        self.bench.report.chart("suspend-polls", ratio_bars(title, columns))
        self.bench.report.at_least("Throughput kept with hand-placed polls", kept(by_hand), 0.98)


def run(bench: Bench) -> None:
    experiments = Experiments(bench)
    experiments.stops()
    experiments.blocked()
    experiments.region()
    experiments.polls()


SECTION = Section(90, "preemptive, cooperative and hybrid suspension", run, by_default=False)
