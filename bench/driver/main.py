"""The command line."""

import argparse
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from .bench import Bench, Options
from .model import SetupError
from .process import Launcher
from .report import Report
from .sections import Section, discover


def names(text: str) -> list[str]:
    return text.split(",")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", maxsplit=1)
    return name, value


def directory(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments(sections: dict[str, Section]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Compare Gleaner with libgc and with mallocs.")
    add = parser.add_argument
    add("--build", type=directory, default=".", metavar="DIR", help="the build directory")
    add("--libgc", type=directory, metavar="DIR", help="where libgc is (default: the system's)")
    add("--output", type=directory, metavar="DIR", help="for JSON and SVG (BUILD/bench/results)")
    add("--section", type=names, metavar="NAMES", help=f"any of {','.join(sections)}")
    add("--only", type=names, default=[], metavar="NAMES", help="run only these cases")
    add("--runs", type=positive, metavar="N", help="runs to take the median of (3; quick: 1)")
    add("--quick", action="store_true", help="smaller and fewer cases")
    add("--large", action="store_true", help="add heaps of gigabytes")
    add("--full-cycles", action="store_true", help="add Gleaner with GC_SCHEDULE=full")
    add("--all-cores-only", action="store_true", help="leave out the runs on one core")
    add("--set", type=setting, action="append", metavar="NAME=VALUE", help="a setting for Gleaner")
    add("--warm", type=positive, metavar="MB", help="touch and free this much before each run")
    add("--time-limit", type=positive, default=300, metavar="SECONDS", help="for each run (300)")
    arguments = parser.parse_args()
    arguments.section = arguments.section or [n for n, s in sections.items() if s.by_default]
    for name in arguments.section:
        if name not in sections:
            parser.error(f"no section '{name}': choose from {', '.join(sections)}")
    return arguments


def run_sections(sections: dict[str, Section], arguments: argparse.Namespace, scratch: Path) -> int:
    options = Options(
        build=arguments.build,
        libgc_directory=arguments.libgc,
        only=arguments.only,
        runs=arguments.runs or (1 if arguments.quick else 3),
        quick=arguments.quick,
        large=arguments.large,
        full_cycles=arguments.full_cycles,
        all_cores_only=arguments.all_cores_only,
        settings=dict(arguments.set or []),
    )
    measure = options.build / "bench" / "measure"
    launcher = Launcher(measure, scratch, arguments.time_limit, arguments.warm)
    if not launcher.measure.is_file():
        raise SetupError(f"{launcher.measure} is missing: run make bench-programs")
    output = arguments.output or options.build / "bench" / "results"
    output.mkdir(parents=True, exist_ok=True)

    failures: list[str] = []
    offered: set[str] = set()
    for name in arguments.section:
        print(f"\n## {name}: {sections[name].summary}\n", flush=True)
        report = Report(name, output)
        sections[name].run(Bench(options, launcher, report, offered))
        report.finish(asdict(options))
        failures += report.failures
    if unknown := set(options.only) - offered:
        valid = ", ".join(sorted(name for name in offered if " " not in name))
        raise SetupError(f"no case {', '.join(sorted(unknown))}: choose from {valid}")
    print(f"\nJSON and charts are in {output}", flush=True)
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


def main() -> int:
    sections = discover()
    arguments = parse_arguments(sections)
    try:
        with tempfile.TemporaryDirectory(prefix="gleaner-bench-") as scratch:
            return run_sections(sections, arguments, Path(scratch))
    except SetupError as error:
        print(f"\nbench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
