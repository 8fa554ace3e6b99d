"""The checks of the suite `api`."""
