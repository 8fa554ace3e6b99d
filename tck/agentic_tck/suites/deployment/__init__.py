"""The checks of the suite `deployment`."""
