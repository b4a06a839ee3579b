"""Finds the libraries to compare, and checks the loader's own account of what it loaded."""

import re
import subprocess
from pathlib import Path

from .model import SetupError, Variant

RIVALS = re.compile(r"lib(gc|gc-preload|mimalloc|jemalloc)\.so")


def is_gleaner(library: Path) -> bool:
    """Every message of Gleaner starts with its name, so every build of it holds this text."""
    return b"gleaner: " in library.read_bytes()


def built(build: Path, name: str) -> Path:
    library = build / ".libs" / name
    if not library.is_file():
        raise SetupError(f"{library} is missing: run make in {build}")
    if not is_gleaner(library):
        raise SetupError(f"{library} is not Gleaner")
    return library


def installed(name: str) -> Path | None:
    """The system's library of that name, passing over an installed Gleaner."""
    cache = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=False)
    paths = re.findall(rf"^\s*{re.escape(name)} .*64.* => (.*)$", cache.stdout, re.MULTILINE)
    return next((path for path in map(Path, paths) if not is_gleaner(path)), None)


def baseline(directory: Path | None) -> Path:
    library = directory / "libgc.so.1" if directory else installed("libgc.so.1")
    if library is None or not library.is_file():
        raise SetupError("no libgc.so.1 to compare with: install libgc1, or give --libgc DIR")
    if is_gleaner(library):
        raise SetupError(f"{library} is Gleaner, not libgc")
    return library


def searched(name: str, library: Path) -> Variant:
    return Variant(name, library, {"LD_LIBRARY_PATH": str(library.parent)})


def preloaded(name: str, library: Path) -> Variant:
    return Variant(name, library, {"LD_PRELOAD": str(library)})


def check_loaded(loader_log: str, variant: Variant, program: str) -> None:
    """Raise unless the LD_DEBUG log shows the variant's library and none of its rivals."""
    started = {Path(path) for path in re.findall(r"calling init: (.+)", loader_log)}
    expected = {variant.library.resolve()} if variant.library else set()
    loaded = {p.resolve() for p in started if RIVALS.match(p.name) or p.resolve() in expected}
    # A preloaded collector answers all the calls that a program makes to the libgc it links.
    if variant.library and variant.library.name == "libgc-preload.so":
        loaded = {path for path in loaded if not path.name.startswith("libgc.so")}
    if loaded != expected:
        raise SetupError(
            f"wrong library in column '{variant.name}': {program} loaded "
            f"{', '.join(sorted(map(str, loaded))) or 'no collector or allocator'}, "
            f"not {variant.library or 'the C library alone'}"
        )
