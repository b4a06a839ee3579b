"""Runs one case under one variant, as a child of the small `measure` program."""

import hashlib
import mmap
import os
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .libraries import check_loaded
from .model import Case, RunError, Sample, Variant

FIGURE = re.compile(rb"^figure (\S+) (\S+)\r?\n", re.MULTILINE)


def clean_environment() -> dict[str, str]:
    """The caller's environment, less whatever would choose or tune an allocator."""
    tuning = ("GC_", "LD_", "BENCH_", "MALLOC_", "MIMALLOC_", "DOTNET_GC")
    return {name: value for name, value in os.environ.items() if not name.startswith(tuning)}


def keep_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def warm_memory(megabytes: int) -> None:
    """Touch and free huge pages, so that a virtual machine's host has them ready."""
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    with mmap.mmap(-1, megabytes * 10**6, flags) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, len(memory), 1 << 20):
            memory[offset] = 1


def describe_status(status: int) -> str:
    if status == -signal.SIGALRM:
        return "ran out of time"
    return f"exited with {status}" if status >= 0 else f"died: {signal.strsignal(-status)}"


@dataclass(frozen=True)
class Launcher:
    measure: Path
    scratch: Path
    time_limit: int
    warm_mb: int | None

    def run(self, case: Case, variant: Variant, *, prove: bool = True) -> tuple[Sample, str]:
        """Return the figures of a run, and a digest of the rest of its output."""
        settings = dict(variant.environment)
        if prove:
            settings |= {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(self.scratch / "loader")}
        command = [str(word) for word in (variant.program or case.command[0], *case.command[1:])]
        report, output = self.scratch / "report", self.scratch / "output"
        assignments = [f"{name}={value}" for name, value in settings.items()]
        if self.warm_mb:
            warm_memory(self.warm_mb)
        with output.open("wb") as stdout:
            finished = subprocess.run(
                [str(self.measure), str(report), str(self.time_limit), *assignments, *command],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                cwd=case.directory,
                env=clean_environment(),
                preexec_fn=keep_one_core if variant.one_core else None,
                check=True,
            )
        loader_log = self.take_loader_log()
        status, wall, cpu, peak_kib = report.read_text().split()
        errors = finished.stderr.decode(errors="replace").strip()
        # Unasked, Gleaner speaks only of trouble, such as a bad setting or a thread it cannot stop.
        complained = "gleaner: " in errors and "GC_PRINT_STATS" not in settings
        if int(status) != 0 or complained:
            shown = shlex.join([*(f"{k}={v}" for k, v in variant.environment.items()), *command])
            raise RunError(f"`{shown}` {describe_status(int(status))}\n{errors[-500:]}".strip())
        if prove:
            check_loaded(loader_log, variant, command[0])

        text = output.read_bytes()
        sample = {"wall_s": float(wall), "cpu_s": float(cpu), "peak_mb": int(peak_kib) * 1024 / 1e6}
        sample |= {name.decode(): float(value) for name, value in FIGURE.findall(text)}
        return sample, hashlib.sha256(FIGURE.sub(b"", text)).hexdigest()

    def take_loader_log(self) -> str:
        log = ""
        for path in self.scratch.glob("loader.*"):
            log += path.read_text(errors="replace")
            path.unlink()
        return log
