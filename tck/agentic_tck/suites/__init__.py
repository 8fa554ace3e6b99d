"""The checks, one module or package per suite."""
