"""The checks of the suite `scopes`."""
