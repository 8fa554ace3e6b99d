"""The checks of the suite `async`."""
