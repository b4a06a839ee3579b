"""The words of the driver: a case runs under each variant, and each run gives a sample."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

Sample = dict[str, float]
"""The figures of one run: wall_s, cpu_s, peak_mb, and those that the program printed."""


class SetupError(Exception):
    """Nothing can be measured, or what was measured is not what was meant."""


class RunError(Exception):
    """One program failed or gave a wrong result."""


@dataclass(frozen=True)
class Variant:
    """A column: one library with its settings."""

    name: str
    library: Path | None = None
    """The loader must report this file, and no other collector or allocator."""
    environment: Mapping[str, str] = field(default_factory=dict)
    one_core: bool = False
    program: Path | None = None
    """Replaces the case's program, where the variant needs a build of its own."""

    def with_settings(self, name: str, **settings: str) -> "Variant":
        return replace(self, name=name, environment={**self.environment, **settings})

    def on_one_core(self) -> "Variant":
        return replace(self, name=f"{self.name}, one core", one_core=True)


@dataclass(frozen=True)
class Case:
    """A row: one command."""

    name: str
    command: Sequence[str | Path]
    directory: Path | None = None


@dataclass
class Results:
    """Samples by case and variant. A case with any failure is listed in `failed` instead."""

    samples: dict[str, dict[str, list[Sample]]] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)

    @property
    def cases(self) -> list[str]:
        return list(self.samples)

    def has(self, variant: Variant) -> bool:
        return all(variant.name in columns for columns in self.samples.values())

    def median(self, case: str, variant: Variant, figure: str) -> float:
        return statistics.median(run[figure] for run in self.samples[case][variant.name])

    def medians(self, variant: Variant, figure: str) -> dict[str, float]:
        return {case: self.median(case, variant, figure) for case in self.samples}

    def speedups(self, of: Variant, over: Variant, figure: str = "wall_s") -> dict[str, float]:
        """How many times smaller the figure is under `of`, for each case."""
        return {
            case: ratio(self.median(case, over, figure), self.median(case, of, figure))
            for case in self.samples
        }


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else float("nan")


def geometric_mean(values: Iterable[float]) -> float:
    listed = list(values)
    defined = listed and all(value > 0 for value in listed)
    return statistics.geometric_mean(listed) if defined else float("nan")
