"""Engines that each break one known rule. The kit must fail every one of them on that rule."""

import importlib
import pkgutil

from .registry import FAULTS, Fault, fault

__all__ = ["FAULTS", "Fault", "fault"]

for module in pkgutil.iter_modules(__path__, f"{__name__}."):
    importlib.import_module(module.name)
