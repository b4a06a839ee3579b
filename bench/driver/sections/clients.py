"""Installed programs that link libgc, each on a workload from bench/clients."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..bench import SOURCES, Bench
from ..charts import ratio_bars
from ..model import Case, SetupError, geometric_mean
from ..process import clean_environment
from ..report import figure_columns, ratio_column
from ..texts import web_page
from . import Section


@dataclass(frozen=True)
class Client:
    tool: str
    command: str
    source: str | None = None
    compile: str | None = None
    product: str | None = None


CLIENTS = {
    "guile": Client(
        "guile",
        """guile -c '(load-compiled "tree.go")'""",
        "tree.scm",
        """guile -c '(compile-file "tree.scm" #:output-file "tree.go")'""",
        "tree.go",
    ),
    "ecl": Client(
        "ecl",
        "ecl --norc --shell tree.fas",
        "tree.lisp",
        "ecl --norc --compile tree.lisp",
        "tree.fas",
    ),
    "crystal": Client(
        "crystal", "./tree", "tree.cr", "crystal build --release --no-debug tree.cr", "tree"
    ),
    "neko": Client("neko", "neko tree.n", "tree.neko", "nekoc tree.neko", "tree.n"),
    "poke": Client("poke", "poke -q -L records.pk", "records.pk"),
    "w3m": Client("w3m", "w3m -dump -cols 120 -T text/html -O UTF-8 page.html"),
    "nix": Client(
        "nix-instantiate", "nix-instantiate --store dummy:// --eval overlays.nix", "overlays.nix"
    ),
}


def prepare(client: Client, inputs: Path) -> None:
    """Put the client's input in place, compiled on the system's libgc if its source is newer."""
    if client.source is None:
        (inputs / "page.html").write_text(web_page(3600))
        return
    source = SOURCES / "clients" / client.source
    if client.compile is None or client.product is None:
        shutil.copyfile(source, inputs / client.source)
        return
    product = inputs / client.product
    if product.exists() and product.stat().st_mtime >= source.stat().st_mtime:
        return
    print(f"compiling {client.source}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(source, scratch)
        compiler = subprocess.run(
            shlex.split(client.compile),
            cwd=scratch,
            env={**clean_environment(), "XDG_CACHE_HOME": scratch},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if compiler.returncode != 0:
            raise SetupError(f"`{client.compile}` failed:\n{compiler.stdout}{compiler.stderr}")
        shutil.copy(Path(scratch) / client.product, product)


def run(bench: Bench) -> None:
    report, libgc, gleaner = bench.report, bench.libgc(), bench.gleaner()
    cases = []
    for name, client in CLIENTS.items():
        if bench.has_tool(name, client.tool):
            prepare(client, bench.inputs())
            cases.append(Case(name, shlex.split(client.command), bench.inputs()))
    variants = [libgc, gleaner]
    results = bench.compare(cases, variants)
    if not results.cases:
        return

    speed = results.speedups(gleaner, libgc)
    ratios = ratio_column("libgc / Gleaner", speed)
    report.table("Wall time, s", [*figure_columns(results, variants, "wall_s"), ratios])
    report.figure_tables(results, variants, {"cpu_s": "CPU time, s", "peak_mb": "Peak memory, MB"})
    report.chart("clients", ratio_bars("Whole-program speed as a multiple of libgc's", [ratios]))
    # Nix starts with a heap so large that it hardly collects.
    if others := [ratio for name, ratio in speed.items() if name != "nix"]:
        figure = f"Speed over libgc, geometric mean of {len(others)} without Nix"
        report.at_least(figure, geometric_mean(others), 1.6)
    report.at_least("Speed over libgc", speed, 1)
    report.memory_within(results, gleaner, libgc, 1.1)


SECTION = Section(50, "real programs that link libgc", run)
