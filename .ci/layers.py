"""layers.py FILE...: checks what each file includes, and that src/ has no platform conditional."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the top down. A file may include headers of its own layer and of those after it.
LAYERS = [
    r"src/(api|preload|dotnet|gcrun|cpp)/|os/[^/]+/entry/",
    r"src/inspect/",
    r"src/alloc/",
    r"src/collect/",
    r"src/mark/",
    r"src/thread/",
    r"src/heap/",
    r"src/base/",
    r"os/",
    r"include/",
]
ISO_C_HEADER = re.compile(
    r"(assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal"
    r"|std(align|arg|atomic|bool|def|int|io|lib|noreturn)|string|tgmath|threads|time|uchar|wchar"
    r"|wctype)\.h"
)
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.*?)[>"]')
CONDITION = re.compile(r"\s*#\s*(?:if|ifdef|ifndef|elif)\b")
# Platforms announce themselves with reserved names, and configure's findings start with HAVE_.
PLATFORM_MACRO = re.compile(r"\b(?!__cplusplus|__cpp_)(_\w+|HAVE_\w+|WIN\d+|linux|unix)\b")


def layer_of(path: str) -> int | None:
    return next((depth for depth, layer in enumerate(LAYERS) if re.match(layer, path)), None)


def is_portable(header: str, path: str) -> bool:
    standard_cpp = path.endswith(".cc") and header.isidentifier()
    return standard_cpp or header == "atomic_ops.h" or bool(ISO_C_HEADER.fullmatch(header))


def fault_of_include(path: str, depth: int, header: str, quoted: bool) -> str | None:
    included_depth = layer_of(header)
    if included_depth is not None:
        if included_depth < depth:
            return f"{header} is in a higher layer"
        if path.startswith("src/") and re.match(r"os/[^/]+/", header):
            return f"{header} belongs to one platform"
    elif path.startswith("include/") or header == "config.h" or Path("include", header).is_file():
        return None
    elif path.startswith("os/") and any(Path("os").glob(f"*/*/{header}")):
        return None  # Each processor has its own, and the build chooses one with -I.
    elif quoted:
        return f"{header} is not named from the top of the tree"
    elif path.startswith("src/") and not is_portable(header, path):
        return f"{header} is a system header"
    return None


def faults_of(path: str) -> Iterator[str]:
    depth = layer_of(path)
    if depth is None:
        yield f"{path}: its directory is in no layer"
        return
    continued = ""
    for number, text in enumerate(Path(path).read_text().splitlines(), 1):
        line = continued + text
        continued = line[:-1] if line.endswith("\\") else ""
        if include := INCLUDE.match(line):
            if fault := fault_of_include(path, depth, include[2], quoted=include[1] == '"'):
                yield f"{path}:{number}: {fault}"
        elif path.startswith("src/") and CONDITION.match(line) and PLATFORM_MACRO.search(line):
            yield f"{path}:{number}: a platform conditional"


if __name__ == "__main__":
    faults = [fault for path in sys.argv[1:] for fault in faults_of(path)]
    sys.exit("\n".join(faults) if faults else 0)
