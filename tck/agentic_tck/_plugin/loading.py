"""Finds the implementation that `--impl` names."""

import pkgutil
import sys
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from agentic_tck._catalogue import CAPABILITIES
from agentic_tck._checking.expectations import describe, shortened
from agentic_tck._checking.explanation import printable
from agentic_tck._report.model import Implementation

ENTRY_POINT_GROUP = "agentic_tck.impl"


def load(name: str, folder: Path) -> tuple[object, Implementation]:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        with warnings.catch_warnings(action="ignore"):  # whatever the project's filters say
            implementation = pkgutil.resolve_name(target_of(name))
            declared = getattr(implementation, "__tck_capabilities__", ())
            version = _version_of(name, implementation)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # an exit or a skip at import is no better than a crash
        raise ValueError(
            printable(f"can't load the implementation {name!r}: {shortened(describe(error))}")
            + f"\nName a module, module:object, or an entry point in {ENTRY_POINT_GROUP}."
        ) from None
    return implementation, Implementation(
        name=printable(name), version=version, capabilities=_capabilities_in(declared)
    )


def target_of(name: str) -> str:
    # Entry points come first: a folder of the same name would import as an empty namespace.
    entries = metadata.entry_points(group=ENTRY_POINT_GROUP, name=name)
    target = next((entry.value for entry in entries), name)
    # With the colon, a failing import is not mistaken for a missing attribute.
    return target if ":" in target else f"{target}:"


def _capabilities_in(declared: Any) -> tuple[str, ...]:
    if not hasattr(declared, "__iter__") or any(name not in CAPABILITIES for name in declared):
        raise ValueError(
            f"__tck_capabilities__ is {printable(shortened(describe(declared)))}; "
            f"make it a collection holding any of {CAPABILITIES}"
        )
    return tuple(name for name in CAPABILITIES if name in declared)


def _version_of(name: str, implementation: object) -> str | None:
    """Its `__version__`, else that of the distribution named like its top-level package."""
    declared = getattr(implementation, "__version__", None)
    if declared is not None:
        return printable(str(declared))
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP, name=name):
        return entry.dist.version if entry.dist else None
    package = name.partition(":")[0].partition(".")[0]
    return next((found.version for found in metadata.distributions(name=package)), None)
