"""What the collector costs a program that allocates once."""

from dataclasses import replace

from ..bench import Bench
from ..model import Case, Variant
from ..report import Column
from . import Section


def run(bench: Bench) -> None:
    plain = Variant("no collector", program=bench.program("start-malloc"))
    gleaner = bench.gleaner()
    # Searching a directory for libc takes time too, so the plain program does the same.
    plain = plain.with_settings(plain.name, LD_LIBRARY_PATH=gleaner.environment["LD_LIBRARY_PATH"])
    preloaded = replace(bench.gleaner_preloaded(), name="Gleaner, preloaded", program=plain.program)
    variants = [plain, bench.libgc(), gleaner, preloaded]
    results = bench.compare(
        [Case("once", [bench.program("start-collector")])], variants, repeats=100
    )
    if not results.cases:
        return

    ms = {v.name: 1000 * results.median("once", v, "wall_s") for v in variants}
    mb = {v.name: results.median("once", v, "peak_mb") for v in variants}
    extra_ms = {name: value - ms[plain.name] for name, value in ms.items()}
    extra_mb = {name: value - mb[plain.name] for name, value in mb.items()}
    columns = {"ms": ms, "extra ms": extra_ms, "peak MB": mb, "extra MB": extra_mb}
    bench.report.table("From fork to exit", [Column(*column) for column in columns.items()])
    bench.report.at_most("Extra time, ms", extra_ms[gleaner.name], 0.3)
    bench.report.at_most("Extra memory, MB", extra_mb[gleaner.name], 1)


SECTION = Section(20, "a program that allocates once", run)
