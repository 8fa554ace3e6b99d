import itertools
import sys
from types import ModuleType

import pytest

_numbers = itertools.count()


@pytest.fixture
def module_of(monkeypatch):
    """Runs source text as an imported module that starts with the given names."""

    def run(source, **names):
        module = ModuleType(f"written_in_a_test_{next(_numbers)}")
        vars(module).update(names)
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
        return module

    return run
