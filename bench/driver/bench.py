"""What a section works with: the options, the libraries, and runs in alternation."""

import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import libraries
from .model import Case, Results, RunError, Sample, SetupError, Variant
from .process import Launcher, clean_environment
from .report import Report

SOURCES = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Options:
    build: Path
    libgc_directory: Path | None
    only: Sequence[str]
    runs: int
    quick: bool
    large: bool
    full_cycles: bool
    all_cores_only: bool
    settings: Mapping[str, str]


@dataclass
class Bench:
    options: Options
    launcher: Launcher
    report: Report
    names_offered: set[str] = field(default_factory=set)

    @property
    def scale(self) -> str:
        """The SCALE argument of a workload."""
        return "0.2" if self.options.quick else "1"

    def libgc(self) -> Variant:
        return libraries.searched("libgc", libraries.baseline(self.options.libgc_directory))

    def gleaner(self, library: str = "libgc.so.1") -> Variant:
        variant = libraries.searched("Gleaner", libraries.built(self.options.build, library))
        return variant.with_settings(variant.name, **self.options.settings)

    def gleaner_preloaded(self) -> Variant:
        library = libraries.built(self.options.build, "libgc-preload.so")
        return libraries.preloaded("Gleaner", library).with_settings(
            "Gleaner", **self.options.settings
        )

    def program(self, name: str) -> Path:
        path = self.options.build / "bench" / name
        if not path.is_file():
            raise SetupError(f"{path} is missing: run make bench-programs")
        return path

    def inputs(self) -> Path:
        """The directory that keeps generated and compiled inputs from one run to the next."""
        path = self.options.build / "bench" / "inputs"
        path.mkdir(exist_ok=True)
        return path

    def has_tool(self, case_name: str, tool: str | Path) -> bool:
        """Whether to run a case that needs an installed program. Says so if that is missing."""
        if not self.wants(case_name):
            return False
        if shutil.which(tool) is None:
            self.report.note(f"{case_name} is left out: {tool} is not installed")
            return False
        return True

    def menu(self, program: Path, variant: Variant) -> list[str]:
        """The workloads that a program offers."""
        listing = subprocess.run(
            [program, "--list"],
            env={**clean_environment(), **variant.environment},
            capture_output=True,
            text=True,
            check=False,
        )
        if listing.returncode != 0:
            raise SetupError(f"{program} does not run on {variant.name}: {listing.stderr.strip()}")
        return listing.stdout.split()

    def wants(self, case_name: str) -> bool:
        """Whether --only selects the case, by its whole name or its first word."""
        names = {case_name, case_name.split()[0]}
        self.names_offered |= names
        return not self.options.only or not names.isdisjoint(self.options.only)

    def compare(
        self, cases: Sequence[Case], variants: Sequence[Variant], *, repeats: int = 1
    ) -> Results:
        """Run each wanted case under every variant, `repeats` times as often as --runs says.

        Repeats are for programs so brief that the loader's log would show in their time: the
        library is then proved by an extra run, which is not counted.
        """
        results = Results()
        wanted = [case for case in cases if self.wants(case.name)]
        for number, case in enumerate(wanted, start=1):
            print(f"[{number}/{len(wanted)}] {case.name} ", end="", file=sys.stderr, flush=True)
            try:
                results.samples[case.name] = self.alternate(case, variants, repeats)
                print(file=sys.stderr)
            except RunError as error:
                print("FAILED", file=sys.stderr)
                results.failed.append(case.name)
                self.report.failure(f"{case.name}: {error}")
        self.report.record(results, variants)
        return results

    def alternate(
        self, case: Case, variants: Sequence[Variant], repeats: int
    ) -> dict[str, list[Sample]]:
        """Take turns, in an order that reverses each round, so that drift favours no variant."""
        samples: dict[str, list[Sample]] = {variant.name: [] for variant in variants}
        first_with_output: dict[str, str] = {}
        if repeats > 1:
            for variant in variants:
                self.launcher.run(case, variant)
        for turn in range(self.options.runs * repeats):
            for variant in reversed(variants) if turn % 2 else variants:
                sample, output = self.launcher.run(case, variant, prove=repeats == 1)
                samples[variant.name].append(sample)
                first_with_output.setdefault(output, variant.name)
                if len(first_with_output) > 1:
                    names = " and ".join(first_with_output.values())
                    raise RunError(f"the output differs between {names}")
                if turn % repeats == 0:
                    print(".", end="", file=sys.stderr, flush=True)
        return samples
