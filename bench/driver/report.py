"""Prints a section's tables and targets, and writes them with every sample as JSON."""

import json
import math
import os
import platform
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .model import Results, Variant, geometric_mean

MEAN = "geometric mean"


@dataclass(frozen=True)
class Column:
    heading: str
    values: Mapping[str, float]


def figure_columns(results: Results, variants: Sequence[Variant], figure: str) -> list[Column]:
    return [Column(variant.name, results.medians(variant, figure)) for variant in variants]


def ratio_column(heading: str, ratios: Mapping[str, float]) -> Column:
    return Column(heading, {**ratios, MEAN: geometric_mean(ratios.values())} if ratios else {})


def format_number(value: float) -> str:
    """Three significant digits, with no exponent."""
    if not math.isfinite(value):
        return "n/a"
    if value == 0:
        return "0"
    return f"{value:.{min(4, max(0, 2 - math.floor(math.log10(abs(value)))))}f}"


def print_grid(title: str, rows: Sequence[Sequence[str]]) -> None:
    """Print an aligned table that is also Markdown. The first row is the heading."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"\n{title}\n")
    for row in (rows[0], rule, *rows[1:]):
        cells = [cell.rjust(width) for cell, width in zip(row, widths, strict=True)]
        print("| " + " | ".join([row[0].ljust(widths[0]), *cells[1:]]) + " |", flush=True)


def describe_machine() -> dict[str, object]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "kernel": platform.release(),
    }


@dataclass
class Report:
    section: str
    directory: Path
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    comparisons: list[object] = field(default_factory=list)
    tables: dict[str, object] = field(default_factory=dict)
    targets: list[dict[str, str]] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)
        print(f"note: {text}", flush=True)

    def failure(self, text: str) -> None:
        self.failures.append(text)
        print(f"error: {text}", file=sys.stderr)

    def record(self, results: Results, variants: Sequence[Variant]) -> None:
        columns = {
            variant.name: {"library": variant.library, "environment": variant.environment}
            for variant in variants
        }
        self.comparisons.append({"variants": columns, "samples": results.samples})

    def table(self, title: str, columns: Sequence[Column]) -> None:
        names = list(dict.fromkeys(name for column in columns for name in column.values))
        if not names:
            return
        rows = [
            [name, *(format_number(c.values[name]) if name in c.values else "" for c in columns)]
            for name in names
        ]
        print_grid(title, [["", *(column.heading for column in columns)], *rows])
        self.tables[title] = {
            column.heading: {k: v if math.isfinite(v) else None for k, v in column.values.items()}
            for column in columns
        }

    def figure_tables(
        self, results: Results, variants: Sequence[Variant], titles: Mapping[str, str]
    ) -> None:
        """A table for each figure, with a column for each variant."""
        for figure, title in titles.items():
            self.table(title, figure_columns(results, variants, figure))

    def chart(self, name: str, svg: str) -> None:
        (self.directory / f"{name}.svg").write_text(svg, encoding="utf-8")

    def at_least(self, figure: str, measured: float | Mapping[str, float], bound: float) -> None:
        """State a target. Of several cases, the worst is judged."""
        self.judge(figure, measured, bound, 1)

    def at_most(self, figure: str, measured: float | Mapping[str, float], bound: float) -> None:
        self.judge(figure, measured, bound, -1)

    def memory_within(self, results: Results, of: Variant, base: Variant, factor: float) -> None:
        """The target of `factor` times the base's peak memory plus 8 MB, in every case."""
        allowed = {c: factor * mb + 8 for c, mb in results.medians(base, "peak_mb").items()}
        used = {c: mb / allowed[c] for c, mb in results.medians(of, "peak_mb").items()}
        self.at_most(f"Peak memory over {factor} x {base.name}'s + 8 MB", used, 1)

    def judge(
        self, figure: str, measured: float | Mapping[str, float], bound: float, better: int
    ) -> None:
        if isinstance(measured, Mapping):
            if not measured:
                return
            _, worst = min((better * value, case) for case, value in measured.items())
            figure, measured = f"{figure}, worst ({worst})", measured[worst]
        verdict = "met" if better * measured >= better * bound else "MISSED"
        self.targets.append(
            {
                "figure": figure,
                "measured": format_number(measured),
                "target": f"{'>=' if better > 0 else '<='} {format_number(bound)}",
                "verdict": "incomplete" if self.failures or math.isnan(measured) else verdict,
            }
        )

    def finish(self, options: Mapping[str, object]) -> None:
        if self.targets:
            rows = [list(target.values()) for target in self.targets]
            print_grid("Targets", [list(self.targets[0]), *rows])
        contents = {
            "machine": describe_machine(),
            "options": options,
            "targets": self.targets,
            "notes": self.notes,
            "failures": self.failures,
            "tables": self.tables,
            "comparisons": self.comparisons,
        }
        text = json.dumps(contents, indent=1, default=str)
        (self.directory / f"{self.section}.json").write_text(text + "\n", encoding="utf-8")
