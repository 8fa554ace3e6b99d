"""The checks of the suite `replies`."""
