"""Whether the time and the space that a byte costs stay flat as the live heap grows."""

from ..bench import Bench
from ..charts import Points, log_lines
from ..model import Case
from . import Section

FLAT = 1.25
"""How much a cost per byte may grow from the smallest heap to the largest."""


def run(bench: Bench) -> None:
    report, gleaner = bench.report, bench.gleaner()
    # libgc takes many minutes over 8 GB of lists.
    variants = [gleaner] if bench.options.large else [bench.libgc(), gleaner]
    sizes = [80, 250] if bench.options.quick else [80, 250, 800]
    sizes += [2500, 8000] if bench.options.large else []
    heaps = {f"{shape} {mb} MB": (shape, mb) for shape in ("tree", "lists") for mb in sizes}
    program = bench.program("large-heap")
    cases = [Case(name, [program, shape, str(mb)]) for name, (shape, mb) in heaps.items()]
    results = bench.compare(cases, variants)
    if not results.cases:
        return

    for case, by_variant in results.samples.items():
        for samples in by_variant.values():
            for sample in samples:
                sample["overhead_percent"] = 100 * (sample["peak_mb"] / heaps[case][1] - 1)
    titles = {
        "ns_per_byte": "Time of a full collection, ns per live byte",
        "overhead_percent": "Peak memory beyond the objects, % of their size",
    }
    report.figure_tables(results, variants, titles)

    lines: dict[str, Points] = {}
    for shape in dict.fromkeys(heaps[case][0] for case in results.cases):
        names = [case for case in results.cases if heaps[case][0] == shape]
        for variant in variants:
            points = [(heaps[n][1], results.median(n, variant, "ns_per_byte")) for n in names]
            lines[f"{variant.name}, {shape}"] = points
        for figure, cost in (("ns_per_byte", "Time"), ("overhead_percent", "Metadata")):
            first, last = (results.median(n, gleaner, figure) for n in (names[0], names[-1]))
            report.at_most(f"{cost} per byte, {names[-1]} over {names[0]}", last / first, FLAT)
    report.chart("scaling", log_lines(titles["ns_per_byte"], "live MB", lines))


SECTION = Section(70, "the cost of a byte as the live heap grows", run)
