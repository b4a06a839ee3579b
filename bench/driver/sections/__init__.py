"""Each module here is a section of the benchmark, named after its file, and defines SECTION."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from ..bench import Bench


@dataclass(frozen=True)
class Section:
    order: int
    summary: str
    run: Callable[[Bench], None]
    by_default: bool = True


def discover() -> dict[str, Section]:
    found: dict[str, Section] = {
        module.name: importlib.import_module(f"{__name__}.{module.name}").SECTION
        for module in pkgutil.iter_modules(__path__)
    }
    return dict(sorted(found.items(), key=lambda item: item[1].order))
